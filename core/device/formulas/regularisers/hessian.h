#pragma once

#include "core/device/formulas/differences.h"
#include "core/device/formulas/regularisers/kind.h"

namespace limpid::regularisers {

/// sqrt(|Hessian x|^2 + eps^2)
struct Hessian {
  using Differences = SecondDifferences;

  static constexpr RegulariserKind kKind{
      .name = "hessian",
      .title = "Hessian",
      .help = "Penalises curvature: smooths noise without turning slopes into steps."};

  LIMPID_INLINE static Response respond(float squaredLength, float, float) {
    const float stiffness = inverseRoot(squaredLength);
    return {stiffness, stiffness};
  }
};

}  // namespace limpid::regularisers
