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

/// Gathers the levels of a frame from its parts.
class LevelTally {
 public:
  struct Sums {
    double aboveBackground = 0;
    double lowest = 0;
    double highest = 0;
    std::int64_t nonFinite = 0;
    std::int64_t negative = 0;
    std::int64_t zero = 0;
    std::int64_t nearZero = 0;
  };

  explicit LevelTally(Background background) : background_(background) {}

  void add(const Volume& part, std::stop_token stop = {});
  Levels result() const;

 private:
  Background background_;
  Sums sums_;
  std::int64_t voxels_ = 0;
  std::int64_t atHighest_ = 0;
  double highestOfType_ = 0;
};

Levels levelsAbove(const Volume& frame, Background background, std::stop_token stop = {});

/// The same for a frame on its own, whose background is estimated from it unless given.
Levels measureLevels(const Volume& frame, std::optional<double> background,
                     std::stop_token stop = {});

}  // namespace limpid
