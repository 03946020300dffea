#pragma once

#include <optional>
#include <stop_token>

#include "core/solve/background.h"

namespace limpid {

/// What every region of a frame must share to follow the same path as the whole, in counts.
struct Levels {
  double background = 0;
  bool backgroundIsDoubtful = false;
  double scale = 1;        ///< The mean of max(voxel - background, 0); 1 where that is zero.
  bool hasSignal = false;  ///< Some voxel is above the background.
  std::optional<double> saturation;  ///< The camera's ceiling, if voxels reach it.
  std::int64_t saturatedVoxels = 0;
  std::int64_t nonFiniteVoxels = 0;
  std::int64_t negativeVoxels = 0;
  std::int64_t filledVoxels = 0;  ///< Exact zeros that look like padding, not like measurements.
  double lowest = 0;              ///< Or zero, if that is lower.

  /// Whether some voxels count as not measured.
  bool masked(bool skipSaturated) const {
    return nonFiniteVoxels > 0 || (skipSaturated && saturatedVoxels > 0);
  }

  bool operator==(const Levels&) const = default;
};

Levels levelsAbove(const Volume& frame, Background background, std::stop_token stop = {});

/// The same for a frame on its own, whose background is estimated from it unless given.
Levels measureLevels(const Volume& frame, std::optional<double> background,
                     std::stop_token stop = {});

}  // namespace limpid
