#include "core/recipe/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/recipe/channels.h"
#include "core/recipe/choice.h"
#include "core/recipe/command_line.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/recipe_file.h"
#include "core/recipe/recipe_json.h"

namespace limpid {

Recipe RecipeRequest::recipe() const {
  return recipeFor(microscope ? stackLike(*microscope) : StackInfo());
}

Recipe RecipeRequest::recipeFor(const StackInfo& stack) const {
  Recipe loaded = file ? loadRecipe(textToPath(*file)) : json ? recipeFromJson(*json) : Recipe();
  if (microscope) {
    loaded = withMicroscope(std::move(loaded), *microscope, stack);
  }
  if (!choosesAfresh) {
    return withFlags(loaded, flags);
  }
  leaveToAuto(loaded);
  loaded.fitted = {};
  Recipe recipe = withFlags(loaded, flags);
  if (recipe.iterations) {
    throw UsageError(fmt::format("{} chooses the iterations. Leave out either it or {}.",
                                 controlFor("auto"), controlFor("iterations")));
  }
  if (recipe.method != MethodKind::Deconvolve && recipe.channels.empty()) {
    throw UsageError(controlFor("auto") + " is for deconvolution, but the method is another.");
  }
  return recipe;
}

Recipe RecipeRequest::recipeOfSteps() const {
  Recipe steps = recipe();
  setMethodOfAll(steps, MethodKind::None);
  if (steps.before.empty() && steps.after.empty()) {
    throw UsageError("There is nothing to do. " + controlFor("help") +
                     " lists what can be asked for.");
  }
  return steps;
}

std::vector<Note> RecipeRequest::notesOnOptics(const Recipe& made, const StackInfo& stack) const {
  if (microscope) {
    return notesOnMicroscope(*microscope, made, stack);
  }
  if (!file && !json && made.psfs.empty()) {
    const std::vector<Microscope> saved = savedMicroscopes().all;
    if (const Microscope* match = matchingMicroscope(saved, stack)) {
      return {
          {.text = fmt::format("The stack matches a saved microscope. To use it, add {} \"{}\".",
                               controlFor("microscope"), match->name)}};
    }
  }
  return {};
}

void refuseIdlePsf(const GivenFlags& flags, const Recipe& recipe) {
  const auto isGiven = [&](const parameters::Parameter& parameter) {
    return std::ranges::count(flags, parameter.name, &GivenFlag::name) > 0;
  };
  if (recipe.method != MethodKind::Deconvolve && recipe.channels.empty() &&
      isGiven(parameters::kPsf) && !isGiven(parameters::kMethod)) {
    throw UsageError("A PSF is given, but the recipe does not deconvolve. Add " +
                     controlFor("method") + " deconvolve.");
  }
}

}  // namespace limpid
