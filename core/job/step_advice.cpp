#include "core/job/step_advice.h"

#include <algorithm>

namespace limpid {
namespace {

bool turnsOrScales(const Step& step) {
  const auto* transform = std::get_if<step::Transform>(&step);
  return transform != nullptr && std::ranges::any_of(transform->matrices, [](const Affine& map) {
           return map != translation(map({}));
         });
}

bool removesTheDarkLevel(const Step& step) {
  const auto* shading = std::get_if<step::Shading>(&step);
  return shading != nullptr && !shading->keepLevel &&
         (!shading->dark.empty() || shading->offset > 0);
}

bool changesValues(const Step& step) {
  return !std::holds_alternative<step::Crop>(step) &&
         !std::holds_alternative<step::HotPixels>(step);
}

}  // namespace

std::vector<Note> describeSteps(const Pipeline& pipeline, const Recipe& recipe) {
  std::vector<Note> notes = pipeline.notes();
  const auto add = [&](bool applies, const char* text, bool warning) {
    if (applies && recipe.method != Method::None) {
      notes.push_back({Note::Topic::Steps, text, warning});
    }
  };
  const auto precedes = [&](bool (*is)(const Step&)) {
    return std::ranges::any_of(recipe.before, is);
  };
  add(pipeline.padsBeforeSolve(),
      "What lies outside the recorded volume is left out of the solve, and is zero in the result.",
      false);
  add(recipe.method == Method::Deconvolve && precedes(turnsOrScales),
      "The stack is transformed before the solve, but the PSF is not. Give a PSF that suits the "
      "transformed stack, or transform after the solve.",
      true);
  add(precedes(removesTheDarkLevel),
      "The dark level is gone before the solve, so the background is about 0. Keeping the dark "
      "level instead saves noise from being cut off at zero.",
      false);
  add(recipe.solver.skipSaturated && precedes(changesValues),
      "Steps before the solve change the saturated values, so some may not be skipped.", true);
  return notes;
}

Levels withoutPadding(Levels levels, const Pipeline& pipeline) {
  levels.nonFiniteVoxels = pipeline.padsBeforeSolve() ? 0 : levels.nonFiniteVoxels;
  return levels;
}

}  // namespace limpid
