#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <span>

#include "core/base/inline.h"
#include "core/image/box.h"

// What the measurements of the camera add up, on the CPU or on a GPU.

namespace limpid {

inline constexpr float kInfinite = std::numeric_limits<float>::infinity();

struct RangeTally {
  /// So many like voxels in a line are a run, or all of a shorter line that has the least.
  static constexpr std::int64_t kRunLength = 16;
  static constexpr std::int64_t kLeastRun = 8;

  float lowest = kInfinite;  ///< Of the finite voxels.
  float highest = -kInfinite;
  float lowestRun = kInfinite;  ///< The lowest value that a run has.
  std::int64_t nonFinite = 0;

  LIMPID_INLINE RangeTally operator+(const RangeTally& more) const {
    return {std::min(lowest, more.lowest), std::max(highest, more.highest),
            std::min(lowestRun, more.lowestRun), nonFinite + more.nonFinite};
  }
};

/// The top half of a frame's range.
struct TopBands {
  float highest = 0;
  float band = 0;
  float least = highest - 210 * band;
};

/// The voxels that lie there.
struct TopTally {
  std::int64_t highest = 0;
  std::int64_t inBand = 0;     ///< Within a narrow band under the highest, and it too.
  std::int64_t underBand = 0;  ///< In the next eight such bands.
  float next = -kInfinite;     ///< The highest under the band.
  std::int64_t atNext = 0;

  LIMPID_INLINE void add(float value, const TopBands& top) {
    if (value >= top.highest - top.band) {
      *this = *this + TopTally{.highest = value == top.highest ? 1 : 0, .inBand = 1};
    } else {
      *this = *this + TopTally{.underBand = value >= top.highest - 9 * top.band ? 1 : 0,
                               .next = value,
                               .atNext = 1};
    }
  }

  LIMPID_INLINE TopTally operator+(const TopTally& more) const {
    return {highest + more.highest, inBand + more.inBand, underBand + more.underBand,
            std::max(next, more.next),
            (next >= more.next ? atNext : 0) + (more.next >= next ? more.atNext : 0)};
  }
};

struct LightTally {
  double above = 0;  ///< The sum of max(voxel - background, 0).
  float lowest = FLT_MAX;
  float highest = -FLT_MAX;
  std::int64_t finite = 0;
  std::int64_t negative = 0;
  double net = 0;  ///< The sum of voxel - background.
  std::int64_t filled = 0;
  std::int64_t saturated = 0;  ///< Those that are marked so.

  LIMPID_INLINE LightTally operator+(const LightTally& more) const {
    return {above + more.above,   std::min(lowest, more.lowest), std::max(highest, more.highest),
            finite + more.finite, negative + more.negative,      net + more.net,
            filled + more.filled, saturated + more.saturated};
  }
};

/// A filter of three voxels, of unit power, so that white noise keeps its variance.
struct Taps {
  float outer = 0;
  float middle = 0;

  LIMPID_INLINE float operator()(float before, float own, float after) const {
    return outer * (before + after) + middle * own;
  }

  static constexpr Taps rough() { return {-0.40824829F, 0.81649658F}; }
  static constexpr Taps smooth() { return {0.40824829F, 0.81649658F}; }
  static constexpr Taps squared() { return {1 / 6.0F, 2 / 3.0F}; }
};

/// The level and the noise of a few hundred neighbouring voxels.
struct NoiseBlock {
  double level = 0;  ///< Their mean.
  double lowest = 0;
  double step = 0;      ///< The least by which neighbours differ, if they do.
  double spread = 0;    ///< Their variance, detail and all.
  double twist = 0;     ///< A draw from the noise of `level`, which slopes do not enter.
  double tilt = 0;      ///< The like for slopes along x and y, as a root mean square.
  double variance = 0;  ///< At the highest frequency of every axis, where optics pass no detail.
  Vector3 smoothed;     ///< The same, but at low frequencies along one axis.
  double mean = 0;      ///< Of the voxels that those come from, weighted as they are.

  /// The variance without what a stray bright voxel just outside the block has added.
  double ownVariance() const { return std::min(variance, 4 * spread); }
};

using UseBlocks = std::function<void(std::span<const NoiseBlock>)>;

/// What a NoiseBlock is made from. Its values are counts less a base, which keeps an offset out of
/// the rounding.
struct NoiseTally {
  double sum = 0;
  double squares = 0;
  Vector3 contrasts;  ///< Of the two tilts and the twist.
  Triple<int> signs;
  int voxels = 0;
  double mean = 0;
  double variance = 0;
  Vector3 smoothed;
  int responses = 0;
  float lowest = kInfinite;
  float highest = -kInfinite;  ///< These two are counts.
  float step = kInfinite;
  float base = 0;

  /// `before` is the count of the voxel before it along x.
  LIMPID_INLINE void addVoxel(Index3 at, Index3 block, float count, float before) {
    highest = count > highest ? count : highest;
    const float own = count - base;
    if (const double value = own; std::abs(own) <= FLT_MAX) {
      const auto sense = [&](int axis) { return 2 * at[axis] < block[axis] ? 1 : -1; };
      const Triple<int> sign{sense(0), sense(1), sense(0) * sense(1) * sense(2)};
      sum += value;
      squares += value * value;
      contrasts = contrasts + Vector3{sign.x * value, sign.y * value, sign.z * value};
      lowest = std::min(lowest, count);
      const float change = at.x > 0 ? std::abs(own - (before - base)) : 0;
      step = change > 0 ? std::min(step, change) : step;
      signs = signs + sign;
      ++voxels;
    }
  }

  /// Of Taps::squared() on all axes, rough() on all, and smooth() on one with rough() on the
  /// others.
  LIMPID_INLINE void addResponses(float squared, double rough, Vector3 smooth) {
    if (std::abs(squared) <= FLT_MAX) {
      mean += squared;
      variance += rough * rough;
      smoothed = smoothed + Vector3{smooth.x * smooth.x, smooth.y * smooth.y, smooth.z * smooth.z};
      ++responses;
    }
  }

  /// Not if too little of it was measured, or any of it saturated.
  LIMPID_INLINE bool isUsable(Index3 block, double ceiling) const {
    return highest < ceiling && 4 * std::int64_t{voxels} >= 3 * voxelCount(block) &&
           8 * std::int64_t{responses} >= voxelCount(block);
  }

  LIMPID_INLINE NoiseBlock block() const {
    const double level = sum / voxels;
    const auto contrast = [&](int i) { return (contrasts[i] - signs[i] * level) / voxels; };
    return {.level = base + level,
            .lowest = lowest,
            .step = step,
            .spread = std::max(squares / voxels - level * level, 0.0),
            .twist = contrast(2),
            .tilt = std::hypot(contrast(0), contrast(1)) / std::numbers::sqrt2,
            .variance = variance / responses,
            .smoothed = {smoothed.x / responses, smoothed.y / responses, smoothed.z / responses},
            .mean = base + mean / responses};
  }

  /// Of the same base.
  LIMPID_INLINE NoiseTally operator+(const NoiseTally& more) const {
    return {sum + more.sum,
            squares + more.squares,
            contrasts + more.contrasts,
            signs + more.signs,
            voxels + more.voxels,
            mean + more.mean,
            variance + more.variance,
            smoothed + more.smoothed,
            responses + more.responses,
            std::min(lowest, more.lowest),
            std::max(highest, more.highest),
            std::min(step, more.step),
            base};
  }
};

}  // namespace limpid
