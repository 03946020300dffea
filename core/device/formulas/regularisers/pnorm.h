#pragma once

#include "core/device/formulas/differences.h"
#include "core/device/formulas/power.h"
#include "core/device/formulas/regularisers/kind.h"

namespace limpid::regularisers {

/// (|grad x|^2 + eps^2)^(p/2) / p
struct GradientNorm {
  using Differences = FirstDifferences;

  static constexpr RegulariserKind kKind{
      .name = "pnorm",
      .title = "p-norm",
      .help = "Penalises the gradient to the power p; total variation is p = 1.",
      .shape = {"p", "Below 1 favours flat areas with sharp edges; towards 2 smooths everything.",
                0.001, 2, 1}};

  LIMPID_INLINE static Response respond(float squaredLength, float, float p) {
    const float stiffness = power(squaredLength, p / 2 - 1);
    return {stiffness, stiffness};
  }
};

}  // namespace limpid::regularisers
