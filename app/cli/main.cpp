#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/interruption.h"
#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/job/parameters.h"
#include "core/job/recipe.h"

namespace limpid::cli {
namespace {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

void addFileOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("input", arguments.input, "The stack: a TIFF file.")
      ->required()
      ->type_name("FILE");
  command.add_option("-o,--output", arguments.output, "The file to write: an ImageJ .tif.")
      ->required()
      ->type_name("FILE");
  command.add_flag("--overwrite", arguments.overwrite, "Replace the output if it exists.");
  command.add_flag("-q,--quiet", arguments.quiet, "Show only warnings and errors.");
}

void addDeviceOptions(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "Default: auto, which is the first GPU or else the CPU.")
      ->type_name("auto|cpu|cuda[:N]")
      ->group("Where");
  command.add_option_function<int>("--threads", limitThreads, "Default: one for each CPU core.")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N")
      ->group("Where");
}

void addRecipeOptions(CLI::App& command, DeconvolveArguments& arguments) {
  using namespace parameters;
  const Recipe defaults;
  const auto add = [&](const Parameter& parameter, auto& value, const std::string& form,
                       const std::string& more) {
    command
        .add_option(fmt::format("--{}", parameter.name), value,
                    fmt::format("{} {}", parameter.help, more))
        ->type_name(form)
        ->allow_extra_args(false)
        ->group("Recipe");
  };
  const auto addChoice = [&](const auto& choice, auto& value, auto usual) {
    add(choice, value, CLI::detail::join(choice.options, "|"),
        fmt::format("Default: {}.", choice.nameOf(usual)));
  };
  const auto addSwitch = [&](const Parameter& parameter, std::optional<bool>& value) {
    command
        .add_flag(fmt::format("--{0},!--no-{0}", parameter.name), value,
                  std::string(parameter.help))
        ->group("Recipe");
  };

  add(kPsf, arguments.psfs, "FILE", "");
  add(kIterations, arguments.iterations, "N", fmt::format("Default: {}.", defaults.iterations));
  add(kBackground, arguments.backgrounds, "COUNTS|auto",
      "Once, or once for each channel. Default: auto.");
  add(kTotalVariation, arguments.totalVariations, "WEIGHT", "");
  add(kPNorm, arguments.pNorms, "P:WEIGHT",
      fmt::format("P is above 0 and at most {}. All --tv and --pnorm terms are summed.",
                  kExponent.most));
  addChoice(kAcceleration, arguments.acceleration, defaults.solver.acceleration);
  addChoice(kBoundary, arguments.boundary, defaults.solver.boundary);
  addSwitch(kPsfAsIs, arguments.psfAsIs);
  addSwitch(kSkipSaturated, arguments.skipSaturated);
  add(kVoxelSize, arguments.voxelSize, "X,Y,Z", "");
  add(kRegion, arguments.region, "X0:X1,Y0:Y1,Z0:Z1", "In voxels from 0, ends exclusive; or all.");
  add({"recipe", "A saved recipe, or an earlier result."}, arguments.recipe, "FILE",
      "Other flags override it.");
}

void addDeconvolve(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<DeconvolveArguments>();
  CLI::App& command = *app.add_subcommand("deconvolve", "Deconvolve a stack with a PSF.");
  addFileOptions(command, *arguments);
  addRecipeOptions(command, *arguments);
  addDeviceOptions(command, arguments->device);
  command
      .add_option("--memory", arguments->memory,
                  "The most that the job may use there, such as 512M or 8G.")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE")
      ->group("Where");
  command.footer(
      "The result is float32, in the input's units less the background, and carries its recipe.\n\n"
      "Examples:\n"
      "  limpid deconvolve cell.tif --psf psf.tif -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --iterations 40 --tv 0.005 -o sharp.tif\n"
      "  limpid deconvolve next.tif --recipe sharp.tif -o next-sharp.tif");
  command.callback([=] { deconvolve(*arguments, stop); });
}

void addInfo(CLI::App& app) {
  auto file = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("info", "Show a stack's size, type, calibration and recipe.");
  command.add_option("file", *file, "The stack: a TIFF file.")->required()->type_name("FILE");
  const CLI::Option* json = command.add_flag("--json", "Print JSON.");
  command.callback([=] { printInfo(*file, json->as<bool>()); });
}

void addConvert(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<FileArguments>();
  CLI::App& command = *app.add_subcommand("convert", "Write the same voxels in another format.");
  addFileOptions(command, *arguments);
  command.callback([=] { convert(*arguments, stop); });
}

void addDevices(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("devices", "List the GPUs and the CPU.");
  const CLI::Option* json = command.add_flag("--json", "Print JSON.");
  command.callback([=] { printDevices(json->as<bool>()); });
}

void addBench(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<BenchArguments>();
  CLI::App& command =
      *app.add_subcommand("bench", "Time one iteration beside the device's baselines.");
  command
      .add_option("--grid", arguments->grid,
                  "The FFT grid. Default: 512,512,128 on a GPU, 512,512,96 on the CPU.")
      ->type_name("X,Y,Z");
  command.add_flag("--json", arguments->json, "Print JSON.");
  addDeviceOptions(command, arguments->device);
  command.callback([=] { bench(*arguments, stop); });
}

int fail(ExitStatus status, std::string_view message) {
  std::cerr << "limpid: " << message << '\n';
  return status;
}

int run(int argc, char** argv) {
  const Interruption interruption;
  CLI::App app("Limpid deconvolves 3D fluorescence microscope stacks.", "limpid");
  app.set_version_flag("--version", "limpid " LIMPID_VERSION);
  app.require_subcommand(0, 1);
  app.footer("\"limpid COMMAND --help\" explains a command. limpid-gui opens the window.");
  addDeconvolve(app, interruption.token());
  addInfo(app);
  addConvert(app, interruption.token());
  addDevices(app);
  addBench(app, interruption.token());

  try {
    app.parse(argc, app.ensure_utf8(argv));
    if (app.get_subcommands().empty()) {
      std::cerr << app.help();
      return WrongUsage;
    }
    return std::cout.flush() ? Done : fail(Failed, "Cannot write to standard output.");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Done : WrongUsage;
  } catch (const UsageError& error) {
    return fail(WrongUsage, error.what());
  } catch (const Cancelled&) {
    return fail(Failed, "Interrupted. Nothing was written.");
  } catch (const std::bad_alloc&) {
    return fail(Failed, "Out of memory. Close other programs, or work on a smaller region.");
  } catch (const std::exception& error) {
    return fail(Failed, error.what());
  }
}

}  // namespace
}  // namespace limpid::cli

int main(int argc, char** argv) {
  return limpid::cli::run(argc, argv);
}
