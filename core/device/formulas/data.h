#pragma once

#include <cfloat>

#include "core/device/formulas/lanes.h"

namespace limpid::formulas {

/// The camera's voxels, at the grid's origin.
struct Data {
  /// Rows are padded to a multiple of this many samples, so that lanes never leave them.
  static constexpr int kRowMultiple = 16;

  const void* samples = nullptr;
  bool isUInt16 = false;  ///< Otherwise float.
  Int3 padded;
  int width = 0;
  float zero = 0;     ///< The background less the noise floor: where photon noise would end.
  float ceiling = 0;  ///< Voxels at or above it are saturated. Those not finite were not measured.

  /// A saturated voxel says only that there was at least so much light. That counts for little, so
  /// that its surroundings decide; but without it, a large saturated area would come out dark.
  float saturatedWeight = 0;

  bool isComplete = false;  ///< All are finite, and none is saturated.

  static constexpr float kUnmeasured = -1;
  static constexpr float kSaturated = -2;

  /// The row must be one of the data's, here and below.
  template <int Width>
  LIMPID_INLINE Lanes<Width> raw(Int3 at) const {
    const std::int64_t offset = offsetOf(at, padded);
    return isUInt16 ? loadLanes<Width>(static_cast<const std::uint16_t*>(samples) + offset)
                    : loadLanes<Width>(static_cast<const float*>(samples) + offset);
  }

  LIMPID_INLINE float fromZero(float sample) const { return larger(sample - zero, 0.0F); }

  /// Without looking at them.
  template <int Width>
  LIMPID_INLINE bool areAllMeasured(Int3 at) const {
    return isComplete && at.x + Width <= width;
  }

  /// Counts from `zero`, and no fewer; or one of the two marks.
  template <int Width>
  LIMPID_INLINE Lanes<Width> counts(Int3 at) const {
    if (at.x >= width) {
      return allLanes<Width>(kUnmeasured);
    }
    const Lanes<Width> sample = raw<Width>(at);
    return eachLane<Width>([&](int i) {
      const float counted = sample[i] < ceiling ? fromZero(sample[i]) : kSaturated;
      return both(at.x + i < width, sample[i] >= -FLT_MAX) ? counted : kUnmeasured;
    });
  }

  /// m.
  LIMPID_INLINE float weightOf(float counted) const {
    return counted >= 0 ? 1 : counted == kSaturated ? saturatedWeight : 0;
  }

  /// The least that a saturated voxel had, from `zero`.
  LIMPID_INLINE float leastSaturated() const { return saturatedWeight > 0 ? ceiling - zero : 0; }
};

}  // namespace limpid::formulas
