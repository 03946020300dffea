#pragma once

// The two per-voxel steps of the denoiser. A negative voxel is one that was not measured.

#include "core/device/formulas/lanes.h"

namespace limpid::formulas {

struct SumSquares {
  Int3 grid;
  const float* values = nullptr;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>& sums) const {
    const Lanes<Width> value = loadLanes<Width>(values + offsetOf(at, grid));
    sums.numerator =
        eachLane<Width>([&](int i) { return sums.numerator[i] + value[i] * value[i]; });
    return {};
  }
};

/// x = max(x - rate g, 0).
struct Descend {
  Int3 grid;
  const float* gradient = nullptr;
  float* estimate = nullptr;
  float rate = 0;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>&) const {
    const std::int64_t offset = offsetOf(at, grid);
    const Lanes<Width> slope = loadLanes<Width>(gradient + offset);
    const Lanes<Width> point = loadLanes<Width>(estimate + offset);
    const Lanes<Width> next = eachLane<Width>(
        [&](int i) { return point[i] < 0 ? point[i] : larger(point[i] - rate * slope[i], 0.0F); });
    storeLanes(next, estimate + offset);
    return {};
  }
};

}  // namespace limpid::formulas
