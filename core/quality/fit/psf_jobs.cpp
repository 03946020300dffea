#include "core/quality/fit/psf_jobs.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/engine/devices.h"
#include "core/quality/fit/psf_fit.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/psf/from_beads.h"
#include "core/recipe/psf/generated.h"
#include "core/recipe/psf/geometry.h"
#include "core/recipe/psf/sources.h"

namespace limpid {
namespace {

/// Stands for no stack, with as many channels as any quantity has values.
StackInfo noStack(const Recipe& recipe) {
  StackInfo none;
  for (const parameters::Quantity* quantity : parameters::kQuantities) {
    none.channels =
        std::max<std::int64_t>(none.channels, std::ssize(recipe.psfModel.*quantity->given));
  }
  return none;
}

/// A file holds one PSF for each channel: that of the middle plane.
Recipe forOneFile(Recipe recipe) {
  recipe.psfModel.followsDepth = false;
  return recipe;
}

Recipe fittedToStack(const Recipe& recipe, const std::shared_ptr<const Source>& stack,
                     std::string_view device, const Observer& observer) {
  const Study study{stack, recipe, loadSolverPsfs(recipe, stack->info(), observer.stop),
                    openDevice(device)};
  const PsfFit fit = fitPsf({&study, 1}, observer);
  if (fit.basis.empty()) {
    throw Error(
        "There is nothing to fit a PSF to: the stack shows only noise, has too few pixels, or is "
        "deconvolved already.");
  }
  std::ranges::for_each(describeFit(fit), observer.note);
  return withFit(recipe, fit);
}

}  // namespace

MadePsfs generateForFile(Recipe recipe, const Source* like, const Observer& observer) {
  recipe.psfs.clear();
  const StackInfo stack = like ? like->info() : noStack(recipe);
  for (const Note& note : stack.notes) {
    if (note.warning) {
      observer.note(note);
    }
  }
  return {generatePsfs(forOneFile(recipe), stack, observer.stop), recipe};
}

MadePsfs extractForFile(Recipe recipe, const std::filesystem::path& beads,
                        const Observer& observer) {
  recipe.psfs = {beads};
  recipe.psfModel.fromBeads = true;
  return {extractPsfs(recipe, observer), recipe};
}

MadePsfs fitForFile(Recipe recipe, const std::shared_ptr<const Source>& stack,
                    std::optional<bool> showsBeads, std::string_view device,
                    const Observer& observer) {
  recipe.psfs.clear();
  recipe.psfModel.fromBeads = false;
  recipe.fitted = {};
  std::ranges::for_each(stack->info().notes, observer.note);
  const std::optional<Recipe> ofBeads =
      showsBeads == false
          ? std::nullopt
          : withFlawsOfBeads(recipe, *stack, showsBeads || recipe.psfModel.beadDiameter, observer);
  recipe = ofBeads ? *ofBeads : fittedToStack(recipe, stack, device, observer);
  Recipe drawn = forOneFile(recipe);
  if (ofBeads && drawn.psfModel.depth.empty()) {
    drawn.psfModel.depth = {0.0};
  }
  return {loadSolverPsfs(drawn, stack->info(), observer.stop), recipe};
}

}  // namespace limpid
