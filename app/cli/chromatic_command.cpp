#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"
#include "core/options/json_field.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/voxel_checks.h"

namespace limpid::cli {
namespace {

struct ChromaticArguments {
  std::string beads;
  std::optional<int> onto;
  std::optional<std::string> microscope;
  bool json = false;
  bool overwrite = false;
  RecipeRequest recipe;
};

Json stepAsJson(const ChromaticMeasurement& measurement) {
  return optionsWithKeys({"after"}).front().toJson({.after = {correctionOf(measurement)}}).front();
}

void printChromaticJson(const ChromaticMeasurement& measurement) {
  const auto triple = [](Vector3 v) { return Json{v.x, v.y, v.z}; };
  const auto describe = [&](const ChannelAlignment& found) {
    const auto bead = [&](const BeadPair& pair) {
      return Json{{"at_um", triple(pair.reference)},
                  {"residual_um", triple(pair.residualOf(found.offset))}};
    };
    return Json{{"channel", found.channel + 1},
                {"shift_um", triple(found.offset.shift)},
                {"magnification", found.offset.magnification},
                {"rotation_degrees", found.offset.rotation},
                {"residual_voxels", triple(found.residual)},
                {"error_voxels", found.uncertainty},
                {"beads", mapped(found.pairs, bead)}};
  };
  std::cout << Json{{"reference", measurement.reference + 1},
                    {"step", stepAsJson(measurement)},
                    {"channels", mapped(measurement.channels, describe)}}
                   .dump(2)
            << '\n';
}

void printChromaticTable(const ChromaticMeasurement& measurement) {
  constexpr std::array kWidths{16, 24, 15, 16, 7, 0};
  for (const std::vector<std::string>& row : tableOf(measurement)) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::cout << fmt::format("{:<{}} ", row[column], kWidths.at(column));
    }
    std::cout << '\n';
  }
}

void measureBeads(const ChromaticArguments& arguments, const std::stop_token& stop) {
  Recipe recipe = arguments.recipe.recipe();
  const std::unique_ptr<Source> beads = openVolume(textToPath(arguments.beads), recipe.reading);
  std::optional<Microscope> microscope;
  if (arguments.microscope && isMicroscopeSaved(*arguments.microscope)) {
    microscope = loadMicroscope(*arguments.microscope);
    if (chromaticIn(microscope->settings) != nullptr && !arguments.overwrite) {
      throw Error(
          fmt::format("The microscope \"{}\" has a chromatic correction. Add --overwrite to "
                      "replace it, or leave out --microscope to measure only.",
                      microscope->name));
    }
    recipe.voxelSize =
        withVoxelSize({.voxelSize = voxelSizeOf(*microscope, beads->info())}, recipe.voxelSize)
            .voxelSize;
  }
  requireVoxelsForLengths(beads->info(), recipe);
  Console console(false);
  const ChromaticMeasurement measurement = measureChromatic(
      *beads, recipe.voxelSize,
      arguments.onto ? std::optional<std::int64_t>(*arguments.onto - 1) : std::nullopt,
      console.observer(stop));
  std::ranges::for_each(measurement.warnings, [&](const Note& note) { console.note(note); });
  arguments.json ? printChromaticJson(measurement) : printChromaticTable(measurement);
  if (arguments.microscope) {
    saveMicroscope(
        withCorrection(
            microscope ? *microscope : microscopeOf(*arguments.microscope, recipe, beads->info()),
            measurement),
        IfExists::Replace);
    console.note({.text = fmt::format("Saved with the {}microscope \"{}\".",
                                      microscope ? "" : "new ", *arguments.microscope)});
  } else {
    console.note(
        {.text = fmt::format("To keep it, add --microscope NAME. Or give deconvolve: --after '{}'",
                             stepAsJson(measurement).dump())});
  }
}

}  // namespace

void addChromaticCommand(CLI::App& app, std::stop_token stop) {
  const auto arguments = std::make_shared<ChromaticArguments>();
  CLI::App& command =
      *app.add_subcommand("chromatic", "Measure how the channels lie, on multicolour beads.");
  command.add_option("beads", arguments->beads, "A stack of beads that shine in every channel.")
      ->required()
      ->type_name("STACK");
  command
      .add_option("--onto", arguments->onto, "The channel that stays in place. Default: the first.")
      ->type_name("N");
  command
      .add_option("--microscope", arguments->microscope,
                  "Keep the correction with this microscope. It is made if need be.")
      ->type_name("NAME");
  command.add_flag("--overwrite", arguments->overwrite, "Replace the microscope's correction.");
  command.add_flag("--json", arguments->json, "Print JSON, with each bead's residual.");
  addOptions(command, arguments->recipe, optionsWithKeys({parameters::kVoxelSize.name}), "Files");
  addOptions(command, arguments->recipe, fileOptions(), "Files");
  command.callback([=] { measureBeads(*arguments, stop); });
}

}  // namespace limpid::cli
