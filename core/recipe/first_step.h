#pragma once

#include "core/recipe/recipe.h"

namespace limpid {

/// Of that kind, before or after the solve. Null if there is none.
template <class Kind, class MaybeConstRecipe>
auto firstStep(MaybeConstRecipe& recipe) -> decltype(recipe.after.front().template as<Kind>()) {
  for (auto* side : {&recipe.before, &recipe.after}) {
    for (auto& step : *side) {
      if (auto* found = step.template as<Kind>()) {
        return found;
      }
    }
  }
  return nullptr;
}

}  // namespace limpid
