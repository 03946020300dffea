#pragma once

#include <optional>
#include <string>
#include <vector>

namespace limpid {

/// What NVIDIA's driver says of itself.
struct Driver {
  struct Card {
    std::string name;
    int capability = 0;  ///< 75 for compute capability 7.5.
  };

  std::string version;  ///< "580.95.05"; empty if it does not say.
  int cuda = 0;         ///< The newest CUDA that it supports: 12020 for 12.2.
  int startError = 0;   ///< A CUresult.
  std::vector<Card> cards;
};

/// Null if none is installed. It asks the driver directly, since the CUDA module may be missing,
/// and can tell nothing of the cards behind a driver that is too old for it.
std::optional<Driver> askDriver();

}  // namespace limpid
