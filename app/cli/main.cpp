#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/interruption.h"
#include "app/cudadecon/commands/stand_ins.h"
#include "core/base/errors.h"
#include "core/base/platform_console.h"

namespace limpid::cli {
namespace {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

int fail(ExitStatus status, std::string_view message) {
  std::cerr << "limpid: " << message << '\n';
  return status;
}

int run(int argc, char** argv) {
  const Interruption interruption;
  CLI::App app("Limpid deconvolves 3D fluorescence microscope stacks.", "limpid");
  app.set_version_flag("--version", "limpid " LIMPID_VERSION);
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);  // A path may start with a slash.
  app.footer("\"limpid COMMAND --help\" explains a command. limpid-gui opens the window.");
  for (const auto add :
       {addDeconvolveCommand, addBatchCommand, addPsfCommands, addMicroscopeCommands,
        addChromaticCommand, addFigureCommand, addProfileCommand, addStepCommands,
        addCorrelateCommand, addFileCommands, addDeviceCommands, addSlurmTaskCommand}) {
    add(app, interruption.token());
  }
  listStandIns(app);

  try {
    argv = app.ensure_utf8(argv);
    if (!runStandIn(std::span(argv, argc), interruption.token())) {
      app.parse(argc, argv);
      if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return WrongUsage;
      }
    }
    return std::cout.flush() ? Done : fail(Failed, "Cannot write to standard output.");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Done : WrongUsage;
  } catch (const UsageError& error) {
    return fail(WrongUsage, error.what());
  } catch (const Cancelled&) {
    return fail(Failed, "Interrupted.");
  } catch (const std::bad_alloc&) {
    return fail(Failed, kOutOfMemory);
  } catch (const std::exception& error) {
    return fail(Failed, error.what());
  }
}

}  // namespace
}  // namespace limpid::cli

int main(int argc, char** argv) {
  limpid::showTextAsUtf8();
  return limpid::cli::run(argc, argv);
}
