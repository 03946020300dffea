// The commands that need no PSF. Each is a recipe for the same job as deconvolve's.

#include <iostream>

#include "app/cli/console.h"
#include "app/cli/job_options.h"
#include "core/recipe/commands.h"

namespace limpid::cli {
namespace {

struct StepArguments : JobArguments {
  bool json = false;
};

void run(const StepArguments& arguments, const Recipe& recipe, std::stop_token stop) {
  Console console(arguments.files.quiet);
  const Observer observer = console.observer(stop);
  DeviceQueue devices(arguments.placement);
  FileJob job = openJob(arguments, recipe);
  if (arguments.dryRun) {
    printPlan(job, devices, observer);
    return;
  }
  checkFileJob(job);
  job.pipeline = fitPipeline(job.source, recipe, arguments.placement, observer);
  runFileJob(job, devices, observer);
  console.finish(arguments.files.output);
  if (arguments.json) {
    std::cout << summariseAsJson(job.pipeline->measurements()) << '\n';
  }
}

void runSteps(const StepArguments& arguments, std::stop_token stop) {
  run(arguments, arguments.recipe.recipeOfSteps(), stop);
}

CLI::App& addCommand(CLI::App& app, const std::string& name, const char* summary,
                     const char* example, StepArguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, summary);
  addFileOptions(command, arguments.files);
  addFlagsOf(command, arguments.recipe, name);
  addRunOptions(command, arguments);
  command.footer(
      "The result is float32 by default, and carries its recipe.\n\nExample:\n  limpid " + name +
      ' ' + example);
  return command;
}

void addStepCommand(CLI::App& app, const StepCommand& described, std::stop_token stop) {
  auto arguments = std::make_shared<StepArguments>();
  CLI::App& command =
      addCommand(app, described.name, described.summary, described.example, *arguments);
  if (described.measures) {
    command.add_flag("--json", arguments->json, "Print what was measured, as JSON.");
  }
  command.callback([=] { runSteps(*arguments, stop); });
}

void addApply(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<StepArguments>();
  CLI::App& command = addCommand(app, "apply", "Run any steps, or a recipe's, without a solve.",
                                 "scan.tif --deskew 31.8 --project z -o top.tif", *arguments);
  addRecipeFileOption(command, arguments->recipe);
  command.add_flag("--json", arguments->json, "Print what was measured, as JSON.");
  command.callback([=] { runSteps(*arguments, stop); });
}

void addDenoise(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<StepArguments>();
  CLI::App& command = addCommand(app, "denoise", "Smooth noise by a regulariser, without a PSF.",
                                 "dim.tif --iterations 30 -o clean.tif", *arguments);
  addRecipeFileOption(command, arguments->recipe);
  command.get_option("--method")
      ->description("After --for-channel, none leaves that channel alone.");
  command.callback([=] { run(*arguments, arguments->recipe.recipe(), stop); });
}

}  // namespace

void addStepCommands(CLI::App& app, std::stop_token stop) {
  addDenoise(app, stop);
  for (const StepCommand& described : stepCommands()) {
    addStepCommand(app, described, stop);
  }
  addApply(app, stop);
}

}  // namespace limpid::cli
