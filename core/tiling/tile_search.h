#pragma once

#include <functional>
#include <optional>

#include "core/tiling/tiling.h"

namespace limpid {

struct TileProblem {
  Index3 extent;
  Index3 halo;  ///< As wide as is wanted.

  /// Fills in the window of a tiling.
  std::function<void(Tiling&)> setWindow;
  std::function<bool(const Tiling&)> fits;
  std::function<double(const Tiling&)> seconds;
};

/// The quickest tiling that fits. The halo is narrowed only if none does, or if the job would
/// otherwise take many times as long as without tiles.
std::optional<Tiling> searchTiling(const TileProblem& problem);

/// What searchTiling() comes down to when memory is shortest.
Tiling smallestTiling(const TileProblem& problem);

}  // namespace limpid
