#pragma once

#include "core/device/formulas/lanes.h"

namespace limpid::formulas {

/// Marks, in an estimate, a voxel that the camera does not see.
inline constexpr float kUnseen = -1;

/// How far ahead of the estimate x the next update is made.
struct Lead {
  float momentum = 0;
  /// Updates multiply, so a voxel that overshoots to near zero would otherwise stay there.
  float lift = 0;

  /// v = max(x + a (x - previous), x / 10, lift), which is never zero while x is not.
  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>& estimate, const Lanes<Width>& previous,
                                        float ofUnseen = 0) const {
    return eachLane<Width>([&](int i) {
      const float x = estimate[i];
      return x < 0 ? ofUnseen : larger(larger(x + momentum * (x - previous[i]), 0.1F * x), lift);
    });
  }
};

/// v, which is not stored: the last two estimates give it, and each iteration writes only one.
struct Probe {
  const float* estimate = nullptr;
  const float* previous = nullptr;
  Lead lead;

  /// That is `volume` itself.
  static Probe at(const float* volume) { return {volume, volume}; }

  template <int Width>
  LIMPID_INLINE Lanes<Width> load(std::int64_t offset, float ofUnseen = 0) const {
    return lead(loadLanes<Width>(estimate + offset), loadLanes<Width>(previous + offset), ofUnseen);
  }
};

}  // namespace limpid::formulas
