#include "ui/model/kept_settings.h"

#include "core/recipe/channels.h"
#include "core/recipe/microscope/microscope.h"
#include "core/recipe/options/parameters.h"

namespace limpid::ui {

struct KeptSettings::Part {
  const char* name;
  void (*copy)(const Recipe& from, Recipe& to);
};

Recipe carriedOver(Recipe recipe, const StackInfo& last, const StackInfo& next) {
  if (!areRecordedAlike(last, next)) {
    return {.iterations = recipe.iterations,
            .scaleToWholePsf = recipe.scaleToWholePsf,
            .solver = recipe.solver,
            .method = recipe.method == MethodKind::None ? MethodKind::Deconvolve : recipe.method,
            .denoiseStep = recipe.denoiseStep};
  }
  recipe.backgrounds.clear();
  recipe.noiseFloors.clear();
  recipe.gains.clear();
  forgetOwnValues(
      recipe, {parameters::kBackground.name, parameters::kNoiseFloor.name, parameters::kGain.name});
  recipe.voxelSize = {};
  recipe.fitted = {};
  recipe.psfModel.depth.clear();
  return recipe;
}

std::vector<KeptSettings::Part> KeptSettings::partsIn(const Recipe& recipe) const {
  std::vector<Part> parts{
      {"the PSF",
       [](const Recipe& from, Recipe& to) {
         to.psfs = from.psfs;
         to.psfAsIs = from.psfAsIs;
         to.psfGeometry = from.psfGeometry;
       }},
      {"the optics",
       [](const Recipe& from, Recipe& to) {
         const PsfModelSettings own = std::exchange(to.psfModel, from.psfModel);
         to.psfModel.sampleIndex = own.sampleIndex;
         to.psfModel.depth = own.depth;
         to.beadFit = from.beadFit;
       }},
      {"the sample's index",
       [](const Recipe& from, Recipe& to) { to.psfModel.sampleIndex = from.psfModel.sampleIndex; }},
      {"the camera's ticks", [](const Recipe& from, Recipe& to) { to.camera = from.camera; }},
      {"the steps",
       [](const Recipe& from, Recipe& to) {
         to.before = from.before;
         to.after = from.after;
       }},
      {"the solver's settings", [](const Recipe& from, Recipe& to) {
         to.method = from.method;
         to.iterations = from.iterations;
         to.solver = from.solver;
         to.scaleToWholePsf = from.scaleToWholePsf;
         to.fitPsf = from.fitPsf;
         to.channels = from.channels;
       }}};
  std::erase_if(parts, [&](const Part& part) {
    Recipe kept;
    Recipe now;
    part.copy(carried_, kept);
    part.copy(recipe, now);
    return kept == Recipe() || kept != now ||
           (hasMicroscope_ && withMicroscope(kept, {}, {}) == Recipe());
  });
  return parts;
}

QStringList KeptSettings::namesIn(const Recipe& recipe) const {
  QStringList names;
  for (const Part& part : partsIn(recipe)) {
    names << part.name;
  }
  return names;
}

Recipe KeptSettings::without(Recipe recipe) const {
  for (const Part& part : partsIn(recipe)) {
    part.copy({}, recipe);
  }
  return recipe;
}

}  // namespace limpid::ui
