#include "app/cli/options.h"

#include <fmt/format.h>

#include "core/base/parallel.h"
#include "core/io/units.h"
#include "core/recipe/commands.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"

namespace limpid::cli {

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

void addOptions(CLI::App& command, RecipeRequest& arguments, const RecipeOptions& options,
                const std::string& group) {
  for (const RecipeOption& option : options) {
    for (const Flag& flag : option.flags) {
      // Terms of several kinds keep the order in which they were typed.
      addFlag(command, flag, flag.name, arguments.flags)->trigger_on_parse()->group(group);
    }
  }
}

void addFlagsOf(CLI::App& command, RecipeRequest& arguments, std::string_view name) {
  for (const OfferedFlag& offered : flagsOfCommand(name)) {
    addFlag(command, offered.flag, offered.as, arguments.flags)
        ->trigger_on_parse()
        ->required(offered.required)
        ->group(offered.group);
  }
  arguments.flags = flagsImpliedBy(name);
}

void addRecipeFileOption(CLI::App& command, RecipeRequest& arguments) {
  command.add_option("--recipe", arguments.file, std::string(parameters::kRecipe.help))
      ->type_name("FILE");
}

void addMicroscopeOption(CLI::App& command, RecipeRequest& arguments) {
  command
      .add_option_function<std::string>(
          "--microscope",
          [&arguments](const std::string& name) { arguments.microscope = loadMicroscope(name); },
          std::string(parameters::kMicroscope.help))
      ->type_name("NAME");
}

void addAutoOption(CLI::App& command, RecipeRequest& arguments) {
  command.add_flag("--auto", arguments.choosesAfresh, std::string(parameters::kAuto.help))
      ->group("Quality");
}

void addDeviceOptions(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "Default: auto, which is the first GPU or else the CPU.")
      ->transform([](const std::string& name) { return toLowerCase(name); })
      ->type_name("auto|cpu|cuda[:N]")
      ->group("Where");
  command
      .add_option_function<int>("--threads", limitThreads, std::string(parameters::kThreads.help))
      ->check(CLI::Range(parameters::kThreads.least, parameters::kThreads.most).description(""))
      ->type_name("N")
      ->group("Where");
}

void addPlacementOptions(CLI::App& command, Placement& placement) {
  addDeviceOptions(command, placement.device);
  command.get_option("--device")->description(std::string(parameters::kDevices.help));
  command
      .add_option_function<std::string>(
          "--memory",
          [&placement](const std::string& text) {
            placement.memoryLimit = parseBytes({"memory", text});
          },
          std::string(parameters::kMemory.help))
      ->type_name("SIZE")
      ->group("Where");
}

}  // namespace limpid::cli
