#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/recipe_json.h"

namespace limpid::cli {
namespace {

struct MicroscopeArguments {
  std::string name;
  std::string file;
  std::optional<std::string> stack;
  bool overwrite = false;
  RecipeRequest recipe;

  IfExists ifExists() const { return overwrite ? IfExists::Replace : IfExists::Refuse; }
};

/// It took a bead slide to make, and no flag here gives it back.
void refuseLosingCorrection(const std::vector<Microscope>& all, const Microscope& next) {
  for (const Microscope& saved : all) {
    if (toLowerCase(saved.name) == toLowerCase(next.name) &&
        chromaticIn(saved.settings) != nullptr && chromaticIn(next.settings) == nullptr) {
      throw Error(
          fmt::format("That would lose the chromatic correction of \"{0}\". To keep it, add "
                      "--microscope \"{0}\". To start afresh, remove the microscope first.",
                      saved.name));
    }
  }
}

void saveFromFlags(const MicroscopeArguments& arguments) {
  const RecipeRequest& given = arguments.recipe;
  const StackInfo stack =
      arguments.stack    ? openVolume(textToPath(*arguments.stack), given.recipe().reading)->info()
      : given.microscope ? stackLike(*given.microscope)
                         : StackInfo();
  Microscope microscope = microscopeOf(arguments.name, given.recipeFor(stack), stack);
  const std::vector<Microscope> all = savedMicroscopes().all;
  for (const Microscope& saved : all) {
    keepBeadField(saved, microscope);
  }
  if (given.microscope) {
    keepBeadField(*given.microscope, microscope);
  } else if (arguments.overwrite) {
    refuseLosingCorrection(all, microscope);
  }
  saveMicroscope(microscope, arguments.ifExists());
  std::cerr << fmt::format("Saved \"{}\": {}.\n", microscope.name, describeMicroscope(microscope));
}

void listMicroscopes(const MicroscopeArguments& arguments) {
  const SavedMicroscopes saved = savedMicroscopes();
  const Microscope* match =
      arguments.stack
          ? matchingMicroscope(saved.all, openVolume(textToPath(*arguments.stack))->info())
          : nullptr;
  for (const Microscope& each : saved.all) {
    std::cout << fmt::format("{}: {}{}\n", each.name, describeMicroscope(each),
                             &each == match ? " (matches the stack)" : "");
  }
  for (const Note& problem : saved.problems) {
    std::cerr << lineOf(problem) << '\n';
  }
  if (saved.all.empty()) {
    std::cerr << "No microscope has been saved yet.\n";
  }
}

void showMicroscope(const MicroscopeArguments& arguments) {
  const Microscope microscope = loadMicroscope(arguments.name);
  std::cout << recipeToJson(
      withMicroscope({}, microscope, {.channels = std::ssize(microscope.channels)}));
}

void importMicroscope(const MicroscopeArguments& arguments) {
  Microscope microscope = loadMicroscope(arguments.file);
  microscope.name = arguments.name.empty() ? microscope.name : arguments.name;
  saveMicroscope(microscope, arguments.ifExists());
  std::cerr << fmt::format("Saved \"{}\": {}.\n", microscope.name, describeMicroscope(microscope));
}

void addSaveOptions(CLI::App& save, MicroscopeArguments& arguments) {
  using namespace parameters;
  save.add_option("--from", arguments.stack,
                  "A stack from it, whose metadata tell its files and channels.")
      ->type_name("STACK");
  addRecipeFileOption(save, arguments.recipe);
  addMicroscopeOption(save, arguments.recipe);
  RecipeOptions optics = psfOptions();
  std::erase_if(optics, [](const RecipeOption& option) {
    constexpr std::array kOfSample{kSampleIndex.name,    kDepth.name,    kCoverslip.name,
                                   kCoverslipIndex.name, kFlipZ.name,    kFollowDepth.name,
                                   kFitPsf.name,         kFittedPsf.name};
    return std::ranges::count(kOfSample, option.key) > 0;
  });
  addOptions(save, arguments.recipe, optics, "PSF");
  addOptions(save, arguments.recipe,
             optionsWithKeys({kVoxelSize.name, kBackground.name, kNoiseFloor.name, kGain.name,
                              kFollowOffset.name, kSkipFill.name, kSkipSaturated.name,
                              kSkipHotPixels.name, kDeflicker.name}),
             "Camera");
  RecipeOptions steps = stepOptions();
  for (RecipeOption& option : steps) {
    constexpr std::array<std::string_view, 8> kKept{"psf-geometry",   "deskew",       "axis",
                                                    "rotate",         "deskew-first", "chromatic",
                                                    "chromatic-scan", "interpolation"};
    std::erase_if(option.flags,
                  [&](const Flag& flag) { return std::ranges::count(kKept, flag.name) == 0; });
  }
  addOptions(save, arguments.recipe, steps, "Steps");
  addOptions(save, arguments.recipe, fileOptions(), "Files");
}

}  // namespace

void addMicroscopeCommands(CLI::App& app, std::stop_token) {
  const auto arguments = std::make_shared<MicroscopeArguments>();
  CLI::App& group =
      *app.add_subcommand("microscope", "Save and share the settings of a microscope.");
  group.require_subcommand(1);
  const auto add = [&](const char* name, const char* help,
                       void (*run)(const MicroscopeArguments&)) -> CLI::App& {
    return *group.add_subcommand(name, help)->callback([=] { run(*arguments); });
  };
  CLI::App& save =
      add("save", "Save optics, voxel size, camera, PSFs, deskewing and chromatic correction.",
          saveFromFlags);
  CLI::App& list = add("list", "List the saved microscopes.", listMicroscopes);
  CLI::App& show = add("show", "Print a microscope as a recipe.", showMicroscope);
  CLI::App& share =
      add("export", "Write a microscope, with its PSFs, as one file.",
          [](const MicroscopeArguments& given) {
            exportMicroscope(loadMicroscope(given.name), textToPath(given.file), given.ifExists());
          });
  CLI::App& import = add("import", "Save the microscope that a file holds.", importMicroscope);
  CLI::App& remove = add("remove", "Forget a microscope.",
                         [](const MicroscopeArguments& given) { removeMicroscope(given.name); });
  for (CLI::App* command : {&save, &show, &share, &remove}) {
    command->add_option("name", arguments->name, "The microscope's name.")
        ->required()
        ->type_name("NAME");
  }
  for (CLI::App* command : {&save, &share, &import}) {
    command->add_flag("--overwrite", arguments->overwrite, "Replace it if it exists.");
  }
  addSaveOptions(save, *arguments);
  list.add_option("stack", arguments->stack, "Marks the one that matches this stack.")
      ->type_name("STACK");
  share.add_option("-o,--output", arguments->file, "The file.")->required()->type_name("FILE.json");
  import.add_option("file", arguments->file, "An exported microscope.")
      ->required()
      ->type_name("FILE.json");
  import.add_option("--name", arguments->name, "Default: the name that it was exported with.")
      ->type_name("NAME");
  group.footer(
      "Examples:\n"
      "  limpid microscope save \"Axio 63x\" --from cell.czi --psf blue.tif --psf green.tif\n"
      "  limpid deconvolve next.czi --microscope \"Axio 63x\" -o sharp.ome.tif");
}

}  // namespace limpid::cli
