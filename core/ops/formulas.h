#pragma once

// Each formula gives the value of one output voxel, on the CPU or the GPU. Volumes that a formula
// reads have the output's extent unless it says otherwise, and calibrations are one plane of that.

#include <variant>

#include "core/ops/planar.h"

namespace limpid {
namespace formulas {

LIMPID_INLINE std::int64_t pixelOf(Int3 at, Int3 extent) {
  return offsetOf({at.x, at.y, 0}, extent);
}

struct Shade {
  Int3 extent;
  const float* from = nullptr;
  const float* dark = nullptr;
  const float* gain = nullptr;

  LIMPID_INLINE float operator()(Int3 at) const {
    const std::int64_t pixel = pixelOf(at, extent);
    return measuredOrNan((from[offsetOf(at, extent)] - dark[pixel]) * gain[pixel]);
  }
};

struct Discharge {
  Int3 extent;
  const float* from = nullptr;
  const float* before = nullptr;
  const float* calibration = nullptr;  ///< Three planes: amplitude, rate and offset.

  LIMPID_INLINE float operator()(Int3 at) const {
    constexpr float kDamping = 0.9F;
    const auto constant = [&](int plane) {
      return calibration[offsetOf({at.x, at.y, plane}, extent)];
    };
    const std::int64_t voxel = offsetOf(at, extent);
    const float offset = constant(2);
    const float exposure = measuredOrNan(before[voxel]) - offset;
    const float value =
        from[voxel] - offset + kDamping * constant(0) * expm1f(-constant(1) * exposure);
    return isMeasured(value) ? larger(value, 0.0F) : kUnmeasured;
  }
};

/// Hot pixels take the median of their sound neighbours.
struct Mend {
  Int3 extent;  ///< Of `from` and `hot`, which have a margin around the output.
  Int3 margin;
  const float* from = nullptr;
  const float* hot = nullptr;

  LIMPID_INLINE float operator()(Int3 inOutput) const {
    const Int3 at = inOutput + margin;
    return hot[pixelOf(at, extent)] == 0 ? measuredOrNan(from[offsetOf(at, extent)])
                                         : medianAround(at);
  }

  LIMPID_INLINE float medianAround(Int3 at) const {
    float sorted[9];
    int count = 0;
    LIMPID_KEEP_LOOP
    for (int i = 0; i < 9; ++i) {
      const Int3 near{at.x + i % 3 - 1, at.y + i / 3 - 1, at.z};
      if (isWithin(near.x, extent.x) && isWithin(near.y, extent.y) &&
          hot[pixelOf(near, extent)] == 0 && isMeasured(from[offsetOf(near, extent)])) {
        const float value = from[offsetOf(near, extent)];
        int slot = count++;
        for (; slot > 0 && sorted[slot - 1] > value; --slot) {
          sorted[slot] = sorted[slot - 1];
        }
        sorted[slot] = value;
      }
    }
    return count == 0 ? kUnmeasured : 0.5F * (sorted[(count - 1) / 2] + sorted[count / 2]);
  }
};

/// factor * from + offset, plus `total` if there is one.
struct AddScaled {
  Int3 extent;
  const float* from = nullptr;
  float factor = 1;
  float offset = 0;
  const float* total = nullptr;

  LIMPID_INLINE float operator()(Int3 at) const {
    const std::int64_t voxel = offsetOf(at, extent);
    return measuredOrNan(factor * from[voxel] + offset + (total == nullptr ? 0 : total[voxel]));
  }
};

/// Takes `from`, where it is finite, into a running mean, and adds its weight to `weights`.
struct AddToMean {
  Int3 extent;
  const float* from = nullptr;
  float weight = 1;
  const float* mean = nullptr;  ///< Null for the first image; `weights` is then only written.
  float* weights = nullptr;

  LIMPID_INLINE float operator()(Int3 at) const {
    const std::int64_t voxel = offsetOf(at, extent);
    const float value = from[voxel];
    const float added = isMeasured(value) ? weight : 0;
    const float before = mean == nullptr ? 0 : weights[voxel];
    weights[voxel] = before + added;
    if (before == 0) {
      return added > 0 ? value : kUnmeasured;
    }
    return added > 0 ? mean[voxel] + (value - mean[voxel]) * added / (before + added) : mean[voxel];
  }
};

}  // namespace formulas

using Formula =
    std::variant<formulas::Linear, formulas::Planar, formulas::Cubic, formulas::Shade,
                 formulas::Discharge, formulas::Mend, formulas::AddScaled, formulas::AddToMean>;

/// Whether neighbours along x read different planes, so that short runs of several rows use the
/// caches better than whole rows do.
inline bool crossesPlanes(const Formula& formula) {
  const auto* cubic = std::get_if<formulas::Cubic>(&formula);
  const auto* planar = std::get_if<formulas::Planar>(&formula);
  const auto* linear = cubic != nullptr    ? &cubic->linear
                       : planar != nullptr ? &planar->linear
                                           : std::get_if<formulas::Linear>(&formula);
  return linear != nullptr && std::abs(linear->map.steps.x.z) > formulas::kFixedOne / 32;
}

}  // namespace limpid
