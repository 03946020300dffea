#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/flag_values.h"
#include "app/cli/output_file.h"
#include "core/job/job.h"
#include "core/job/parameters.h"
#include "core/job/recipe_file.h"

namespace limpid::cli {
namespace {

using namespace parameters;

Backgrounds parseBackgrounds(const std::vector<std::string>& texts) {
  Backgrounds backgrounds;
  if (texts != std::vector<std::string>{"auto"}) {
    for (const std::string& text : texts) {
      backgrounds.push_back(text == "auto" ? std::optional<double>()
                                           : parseNumber(kBackground.name, text));
    }
  }
  return backgrounds;
}

std::vector<PNorm> parseRegularisers(const DeconvolveArguments& arguments) {
  std::vector<PNorm> terms;
  terms.reserve(arguments.totalVariations.size() + arguments.pNorms.size());
  for (const std::string& text : arguments.totalVariations) {
    terms.push_back({.p = 1, .weight = parseNumber(kTotalVariation.name, text)});
  }
  for (const std::string& text : arguments.pNorms) {
    terms.push_back(parsePNorm(text));
  }
  return terms;
}

Recipe recipeFrom(const DeconvolveArguments& arguments) {
  Recipe recipe = arguments.recipe ? loadRecipe(textToPath(*arguments.recipe)) : Recipe();
  if (!arguments.psfs.empty()) {
    recipe.psfs.resize(arguments.psfs.size());
    std::ranges::transform(arguments.psfs, recipe.psfs.begin(), textToPath);
  }
  recipe.psfAsIs = arguments.psfAsIs.value_or(recipe.psfAsIs);
  if (arguments.iterations) {
    recipe.iterations = parseWholeNumber(kIterations.name, *arguments.iterations);
  }
  if (!arguments.backgrounds.empty()) {
    recipe.backgrounds = parseBackgrounds(arguments.backgrounds);
  }
  if (std::vector<PNorm> terms = parseRegularisers(arguments); !terms.empty()) {
    recipe.solver.regularisers = std::move(terms);
  }
  if (arguments.acceleration) {
    recipe.solver.acceleration = kAcceleration.parse(*arguments.acceleration);
  }
  if (arguments.boundary) {
    recipe.solver.boundary = kBoundary.parse(*arguments.boundary);
  }
  recipe.solver.skipSaturated = arguments.skipSaturated.value_or(recipe.solver.skipSaturated);
  if (arguments.voxelSize) {
    recipe.voxelSize = parseVoxelSize(*arguments.voxelSize);
  }
  if (arguments.region) {
    recipe.region =
        *arguments.region == "all" ? std::optional<Box>() : parseRegion(*arguments.region);
  }
  validate(recipe);
  return recipe;
}

}  // namespace

void deconvolve(const DeconvolveArguments& arguments, std::stop_token stop) {
  Console console(arguments.quiet);
  const Recipe recipe = recipeFrom(arguments);
  const std::unique_ptr<Source> source = openStack(textToPath(arguments.input));
  const auto sink = createOutput(arguments, resultInfo(source->info(), recipe), recipe.psfs);
  runJob(*source, recipe, {arguments.device, arguments.memory}, *sink, console.observer(stop));
  console.finish(arguments.output);
}

}  // namespace limpid::cli
