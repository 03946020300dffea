#include "app/cli/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/units.h"
#include "core/recipe/choice.h"
#include "core/recipe/command_line.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/recipe_file.h"

namespace limpid::cli {

Recipe RecipeArguments::recipe() const {
  return recipeFor(microscope ? stackLike(*microscope) : StackInfo());
}

Recipe RecipeArguments::recipeFor(const StackInfo& stack) const {
  Recipe loaded = file ? loadRecipe(textToPath(*file)) : Recipe();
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
    throw UsageError("--auto chooses the iterations. Leave out either it or --iterations.");
  }
  if (recipe.method != MethodKind::Deconvolve && recipe.channels.empty()) {
    throw UsageError("--auto is for deconvolution, but the method is another.");
  }
  return recipe;
}

void refuseIdlePsf(const GivenFlags& flags, const Recipe& recipe) {
  const auto isGiven = [&](const parameters::Parameter& parameter) {
    return std::ranges::count(flags, parameter.name, &GivenFlag::name) > 0;
  };
  if (recipe.method != MethodKind::Deconvolve && recipe.channels.empty() &&
      isGiven(parameters::kPsf) && !isGiven(parameters::kMethod)) {
    throw UsageError(
        "A PSF is given, but the recipe does not deconvolve. Add --method deconvolve.");
  }
}

CLI::Option* addFlag(CLI::App& command, const Flag& flag, std::string_view as, GivenFlags& given) {
  const auto keep = [name = flag.name, &given](const std::string& text) {
    given.push_back({name, text});
  };
  if (flag.kind == Flag::Kind::Switch) {
    return command.add_flag_function(
        fmt::format("--{0},!--no-{0}", as),
        [=](std::int64_t count) { keep(count > 0 ? "true" : "false"); }, flag.help);
  }
  return command.add_option_function<std::string>(fmt::format("--{}", as), keep, flag.help)
      ->type_name(flag.form);
}

void addOptions(CLI::App& command, RecipeArguments& arguments, const RecipeOptions& options,
                const std::string& group) {
  for (const RecipeOption& option : options) {
    for (const Flag& flag : option.flags) {
      // Terms of several kinds keep the order in which they were typed.
      addFlag(command, flag, flag.name, arguments.flags)->trigger_on_parse()->group(group);
    }
  }
}

void addRecipeFileOption(CLI::App& command, RecipeArguments& arguments) {
  command
      .add_option("--recipe", arguments.file,
                  "A saved recipe, or an earlier result. Other flags override it.")
      ->type_name("FILE");
}

void addMicroscopeOption(CLI::App& command, RecipeArguments& arguments) {
  command
      .add_option_function<std::string>(
          "--microscope",
          [&arguments](const std::string& name) { arguments.microscope = loadMicroscope(name); },
          "A saved microscope, or its .json file. It overrides the recipe, and other flags "
          "override it.")
      ->type_name("NAME");
}

void addAutoOption(CLI::App& command, RecipeArguments& arguments) {
  command
      .add_flag(
          "--auto", arguments.choosesAfresh,
          "Fit the PSF and choose the iterations and regularisers afresh, whatever the recipe has.")
      ->group("Quality");
}

void addDeviceOptions(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "Default: auto, which is the first GPU or else the CPU.")
      ->transform([](const std::string& name) { return toLowerCase(name); })
      ->type_name("auto|cpu|cuda[:N]")
      ->group("Where");
  command.add_option_function<int>("--threads", limitThreads, "Default: one for each CPU core.")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N")
      ->group("Where");
}

void addPlacementOptions(CLI::App& command, Placement& placement) {
  addDeviceOptions(command, placement.device);
  command.get_option("--device")
      ->description(
          "Default: auto, which is every GPU or else the CPU. Several may be listed, as in "
          "cuda:0,cuda:2.");
  command
      .add_option_function<std::string>(
          "--memory",
          [&placement](const std::string& text) {
            placement.memoryLimit = parseBytes({"memory", text});
          },
          "The most that the job may use there, such as 512M or 8G. Larger volumes are tiled.")
      ->type_name("SIZE")
      ->group("Where");
}

}  // namespace limpid::cli
