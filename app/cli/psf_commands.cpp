#include <algorithm>
#include <utility>

#include "app/cli/console.h"
#include "app/cli/output_file.h"
#include "app/cli/psf_report.h"
#include "core/base/text.h"
#include "core/io/output_names.h"
#include "core/psf/figures.h"
#include "core/quality/fit/psf_jobs.h"
#include "core/recipe/channels.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/sources.h"

namespace limpid::cli {
namespace {

using namespace parameters;

struct PsfArguments {
  FileArguments files;
  RecipeRequest recipe;
  bool json = false;
  std::optional<bool> beads;
  std::string device = "auto";
};

void report(const PreparedPsfs& psfs, const PsfArguments& arguments, Console& console) {
  for (const Note& note : notesOf(psfs)) {
    console.note(note);
  }
  if (arguments.json || !arguments.files.quiet) {
    printPsfs(psfs, arguments.json);
  }
}

void saveAndReport(const MadePsfs& made, const PsfArguments& arguments, Console& console,
                   const std::stop_token& stop) {
  const std::unique_ptr<Source> stack = stackOfPsfs(made.psfs, made.recipe);
  copyStack(*stack, *createOutput(arguments.files, arguments.recipe, stack->info(), stop));
  report(made.psfs, arguments, console);
  console.finish(arguments.files.output);
}

void generate(const PsfArguments& arguments, const std::stop_token& stop) {
  Console console(arguments.files.quiet);
  const Recipe recipe = arguments.recipe.recipe();
  const std::string& name = arguments.files.input;
  const std::unique_ptr<Source> like =
      name.empty() ? nullptr : openVolume(textToPath(name), recipe.reading);
  saveAndReport(generateForFile(recipe, like.get(), console.observer(stop)), arguments, console,
                stop);
}

void fit(const PsfArguments& arguments, const std::stop_token& stop) {
  Console console(arguments.files.quiet);
  const Recipe recipe = arguments.recipe.recipe();
  const std::shared_ptr<const Source> stack =
      openVolume(textToPath(arguments.files.input), recipe.reading);
  // Refuses a name that is taken before the long work.
  createOutput(arguments.files, arguments.recipe, {.extent = {1, 1, 1}}, stop);
  saveAndReport(
      fitForFile(recipe, stack, arguments.beads, arguments.device, console.observer(stop)),
      arguments, console, stop);
}

void extract(const PsfArguments& arguments, const std::stop_token& stop) {
  Console console(arguments.files.quiet);
  saveAndReport(extractForFile(arguments.recipe.recipe(), textToPath(arguments.files.input),
                               console.observer(stop)),
                arguments, console, stop);
}

void saveTransferFunctions(const PreparedPsfs& psfs, const PsfArguments& arguments) {
  constexpr std::int64_t kSide = 65;
  const Index3 extent{kSide, kSide, psfs.front()->kernel.extent().z > 1 ? kSide : 1};
  const auto sink = createOutput(arguments.files, arguments.recipe,
                                 {.extent = extent, .channels = std::ssize(psfs)});
  for (std::int64_t channel = 0; channel < std::ssize(psfs); ++channel) {
    sink->write({.channel = channel}, {}, transferMagnitude(psfs[channel]->kernel, extent));
  }
  sink->finish("");
}

void inspect(const PsfArguments& arguments, const std::stop_token& stop) {
  constexpr std::int64_t kBoundless = 1 << 20;
  Console console(false);
  Recipe recipe = arguments.recipe.recipe();
  recipe.psfs = {textToPath(arguments.files.input)};
  StackInfo stack = openVolume(recipe.psfs.front())->info();
  stack.extent = {kBoundless, kBoundless, kBoundless};
  for (std::int64_t channel = 0; channel < stack.channels; ++channel) {
    editChannel(recipe, stack, channel, [](Recipe& own) { own.method = MethodKind::Deconvolve; });
  }
  const PreparedPsfs psfs = readPsfs(recipe, stack, stop, Vetting::Explain);
  if (!arguments.files.output.empty()) {
    saveTransferFunctions(psfs, arguments);
  }
  report(psfs, arguments, console);
}

using Action = void (*)(const PsfArguments&, const std::stop_token&);

/// With what all have: --json, and a callback that keeps the arguments alive.
std::pair<CLI::App*, PsfArguments*> addCommand(CLI::App& psf, const char* name, const char* help,
                                               Action action, const std::stop_token& stop) {
  auto arguments = std::make_shared<PsfArguments>();
  CLI::App* command = psf.add_subcommand(name, help);
  command->add_flag("--json", arguments->json, "Print the figures as JSON.");
  command->callback([=] { action(*arguments, stop); });
  return {command, arguments.get()};
}

void addGenerate(CLI::App& psf, const std::stop_token& stop) {
  const auto [command, arguments] =
      addCommand(psf, "generate", "Compute a PSF from the microscope's optics.", generate, stop);
  addOutputOptions(*command, arguments->files);
  command
      ->add_option("--like", arguments->files.input,
                   "A stack whose file supplies the voxel size, channels and optics.")
      ->type_name("FILE");
  addRecipeFileOption(*command, arguments->recipe);
  addFlagsOf(*command, arguments->recipe, "psf generate");
  command->footer(
      "Examples:\n"
      "  limpid psf generate --model widefield --na 1.4 --immersion-index oil --emission 520 \\\n"
      "      --voxel-size 0.065,0.065,0.2 -o psf.tif\n"
      "  limpid psf generate --like cell.ome.tif --sample-index water --depth 8 -o psf.tif");
}

void addFit(CLI::App& psf, const std::stop_token& stop) {
  const auto [command, arguments] =
      addCommand(psf, "fit", "Fit the model to a stack, or to a stack of beads.", fit, stop);
  addFileOptions(*command, arguments->files);
  addRecipeFileOption(*command, arguments->recipe);
  command->add_flag("--beads,!--no-beads", arguments->beads, std::string(kShowsBeads.help))
      ->group("PSF");
  addFlagsOf(*command, arguments->recipe, "psf fit");
  addDeviceOptions(*command, arguments->device);
  command->footer(
      "The output is the PSF of the middle plane. As a --recipe it gives the PSF of every "
      "depth.\n\n"
      "Examples:\n"
      "  limpid psf fit cell.ome.tif -o fitted.tif\n"
      "  limpid psf fit beads.ome.tif --bead-diameter 0.1 -o objective.tif\n"
      "  limpid deconvolve cell.ome.tif --recipe objective.tif -o sharp.tif");
}

void addExtract(CLI::App& psf, const std::stop_token& stop) {
  const auto [command, arguments] =
      addCommand(psf, "extract", "Distil a PSF from a stack of beads.", extract, stop);
  addFileOptions(*command, arguments->files);
  addFlagsOf(*command, arguments->recipe, "psf extract");
  command->footer("Example:\n  limpid psf extract beads.tif --bead-diameter 0.1 -o psf.tif");
}

void addInspect(CLI::App& psf, const std::stop_token& stop) {
  const auto [command, arguments] = addCommand(
      psf, "inspect", "Prepare a PSF's file, and give its widths and sampling.", inspect, stop);
  command->add_option("input", arguments->files.input, "The PSF.")->required()->type_name("FILE");
  addOptions(*command, arguments->recipe, optionsWithKeys({kVoxelSize.name, kPsfAsIs.name}), "PSF");
  command
      ->add_option("--otf", arguments->files.output,
                   "Also write the OTF's magnitude, with frequency zero in the middle.")
      ->type_name("FILE");
  command->add_flag("--overwrite", arguments->files.overwrite, "Replace that file if it exists.");
}

}  // namespace

void addPsfCommands(CLI::App& app, std::stop_token stop) {
  CLI::App& psf =
      *app.add_subcommand("psf", "Generate a PSF, fit one, distil one from beads, or inspect one.");
  psf.require_subcommand(1);
  addGenerate(psf, stop);
  addFit(psf, stop);
  addExtract(psf, stop);
  addInspect(psf, stop);
}

}  // namespace limpid::cli
