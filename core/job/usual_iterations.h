#pragma once

#include "core/job/recipe.h"

namespace limpid {

/// Where the change alters how many iterations are usual, it also sets that many.
inline void setBackProjector(Recipe& recipe, BackProjector backProjector) {
  constexpr int kFewIterations = 3;
  const bool adjoint = backProjector == BackProjector::Adjoint;
  if (adjoint != (recipe.solver.backProjector == BackProjector::Adjoint)) {
    recipe.iterations = adjoint ? Recipe().iterations : kFewIterations;
  }
  recipe.solver.backProjector = backProjector;
}

}  // namespace limpid
