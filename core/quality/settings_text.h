#pragma once

#include <span>
#include <string>

#include "core/solve/settings.h"

namespace limpid {

inline bool isTotalVariation(const Regulariser& term) {
  return term.kind == "pnorm" && term.p == 1;
}

/// "TV 0.002, Hessian 0.001"; "no regulariser".
std::string describeRegularisers(std::span<const Regulariser> terms);

/// "20 iterations, TV 0.002".
std::string describeSettings(int iterations, std::span<const Regulariser> terms);

}  // namespace limpid
