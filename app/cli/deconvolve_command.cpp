#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/output_file.h"
#include "core/base/text.h"

namespace limpid::cli {
namespace {

struct Arguments {
  FileArguments files;
  RecipeArguments recipe;
  Placement placement;
};

void deconvolve(const Arguments& arguments, std::stop_token stop) {
  Console console(arguments.files.quiet);
  const Recipe recipe = arguments.recipe.recipe();
  const std::unique_ptr<Source> source =
      openStack(textToPath(arguments.files.input), recipe.reading);
  const auto sink =
      createOutput(arguments.files, resultInfo(source->info(), recipe), recipe.psfs, stop);
  runJob(*source, recipe, arguments.placement, *sink, console.observer(stop));
  console.finish(arguments.files.output);
}

}  // namespace

void addDeconvolveCommand(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("deconvolve", "Deconvolve a stack with a PSF.");
  addFileOptions(command, arguments->files);
  addRecipeFileOption(command, arguments->recipe);
  addFieldOptions(command, arguments->recipe, psfFields(), "PSF");
  addFieldOptions(command, arguments->recipe, solverFields(), "Solver");
  addFieldOptions(command, arguments->recipe, stepFields(), "Steps");
  addFieldOptions(command, arguments->recipe, fileFields(), "Files");
  addPlacementOptions(command, arguments->placement);
  command.footer(
      "The result is float32, in the input's units less the background, and carries its recipe.\n\n"
      "Examples:\n"
      "  limpid deconvolve cell.tif --psf psf.tif -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --iterations 40 --tv 0.005 -o sharp.tif\n"
      "  limpid deconvolve next.tif --recipe sharp.tif -o next-sharp.tif");
  command.callback([=] { deconvolve(*arguments, stop); });
}

}  // namespace limpid::cli
