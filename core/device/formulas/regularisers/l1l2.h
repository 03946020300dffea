#pragma once

#include "core/device/formulas/differences.h"
#include "core/device/formulas/regularisers/kind.h"

namespace limpid::regularisers {

/// The sum over axes of sqrt(d^2 + eps^2), less alpha sqrt(|grad x|^2 + eps^2).
struct L1L2 {
  using Differences = FirstDifferences;

  static constexpr RegulariserKind kKind{
      .name = "l1l2",
      .title = "L1-L2",
      .help = "Like total variation, but keeps more of the contrast of edges.",
      .shape = {"alpha", "Towards 1, edges along the axes cost nothing.", 0, 1, 0.5}};

  // The part that is taken away is concave, so its tangent lies above it and adds no stiffness.
  LIMPID_INLINE static Response respond(float squaredLength, float squaredDifference, float alpha) {
    const float stiffness = inverseRoot(squaredDifference + kPenaltyEpsilon * kPenaltyEpsilon);
    return {stiffness - alpha * inverseRoot(squaredLength), stiffness};
  }
};

}  // namespace limpid::regularisers
