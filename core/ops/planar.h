#pragma once

#include "core/ops/interpolation.h"

namespace limpid::formulas {

/// The samples of one output voxel: two in each of two planes, null where they count as zero.
struct Stencil {
  const float* taps[2][2] = {};
  float inPlane[2] = {};
  float betweenPlanes = 0;
  bool filled = false;
};

/// Linear interpolation that carries x or y over unchanged and whose edges do not repeat, as in
/// deskewing. One stencil then serves a whole line along that axis.
struct Planar {
  Linear linear;
  int carried = 1;

  LIMPID_INLINE Stencil stencilAt(Int3 at) const {
    const Triple<Fixed> place = linear.map(at);
    const Place z(place.z);
    Stencil stencil{.betweenPlanes = z.fraction};
    const auto pickIn = [&](int k) {
      const Place x = linear.map.xIn(z.index + k, place);
      const Place y = linear.map.yIn(z.index + k, place);
      const auto pick = [&](Int3 voxel) {
        const bool held = linear.samples.holds(voxel, voxel.x, voxel.y);
        stencil.filled |= !held && linear.samples.edges == Edges::Valid;
        return held ? linear.samples.address(voxel) : nullptr;
      };
      stencil.inPlane[k] = x.fraction + y.fraction;  // The carried one is zero.
      stencil.taps[k][0] = pick({x.index, y.index, z.index + k});
      if (stencil.inPlane[k] > 0) {
        stencil.taps[k][1] = pick({x.last(), y.last(), z.index + k});
      }
    };
    pickIn(0);
    if (z.fraction > 0) {
      pickIn(1);
    }
    return stencil;
  }

  /// Of the voxel that lies `steps` further along the carried axis than the stencil's.
  LIMPID_INLINE float valueOf(const Stencil& stencil, int steps) const {
    const std::int64_t offset = std::int64_t{steps} * (carried == 0 ? 1 : linear.samples.held.x);
    const auto sample = [&](const float* tap) { return tap == nullptr ? 0 : tap[offset]; };
    const auto inPlane = [&](int k) {
      const float first = sample(stencil.taps[k][0]);
      return first + stencil.inPlane[k] * (sample(stencil.taps[k][1]) - first);
    };
    const float near = inPlane(0);
    const float value = near + stencil.betweenPlanes * (inPlane(1) - near);
    return stencil.filled ? linear.fill : measuredOrNan(value);
  }
};

}  // namespace limpid::formulas
