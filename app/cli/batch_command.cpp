#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <iterator>

#include "app/cli/batch_console.h"
#include "app/cli/output_file.h"
#include "app/cli/slurm_options.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/batch/listing.h"
#include "core/batch/page/batch_page.h"
#include "core/io/output_names.h"
#include "core/io/stack_file.h"
#include "core/io/units.h"
#include "core/quality/auto/job_choice.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/cache.h"

namespace limpid::cli {
namespace {

struct BatchArguments {
  std::vector<std::string> inputs;
  std::string output;
  Batch batch;
  bool overwrite = false;
  bool dryRun = false;
  bool quiet = false;
  bool watch = false;
  Watching watching;
  RecipeRequest recipe;
  Placement placement;
  SlurmArguments slurm;
};

Batch batchOf(const BatchArguments& arguments) {
  Batch batch = arguments.batch;
  std::ranges::transform(arguments.inputs, std::back_inserter(batch.inputs), textToPath);
  batch.outputFolder = textToPath(arguments.output);
  batch.recipe = arguments.recipe.recipe();
  // A result's series says where it came from, and is no choice for other files.
  if (arguments.recipe.file && hasStackExtension(textToPath(*arguments.recipe.file)) &&
      std::ranges::count(arguments.recipe.flags, parameters::kSeries.name, &GivenFlag::name) == 0) {
    batch.recipe.reading.series.reset();
  }
  if (arguments.recipe.microscope) {
    batch.recipeFor = [given = arguments.recipe,
                       reading = batch.recipe.reading](const StackInfo& stack) {
      Recipe recipe = given.recipeFor(withAllChannels(stack, *given.microscope));
      recipe.reading = reading;
      return recipe;
    };
  }
  batch.ifExists = arguments.overwrite ? IfExists::Replace : IfExists::Refuse;
  refuseIdlePsf(arguments.recipe.flags, batch.recipe);
  return batch;
}

/// One result may be the recipe for the others in its folder, as long as it is not itself remade.
void refuseRemakingRecipe(const Batch& batch, const std::filesystem::path& recipe,
                          const std::stop_token& stop) {
  if (batch.ifExists == IfExists::Refuse || !liesWithin(recipe, batch.outputFolder)) {
    return;
  }
  validate(batch);
  StackFinder finder(batch);
  for (const BatchItem& item : listFindings(batch, finder, stop).items) {
    if (isSameFile(truePath(item.job.output), truePath(recipe)) &&
        examine(item.job, item.row).state == BatchRow::State::Waiting) {
      refuseInputAsOutput(item.job.output, {recipe});
    }
  }
}

void printIndented(const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::cout << "  " << line << '\n';
  }
}

/// The output folder need not exist yet, so the plan is for the nearest one that does.
JobPlan planItem(const BatchItem& item, DeviceQueue& devices, PsfCache& psfs,
                 const std::stop_token& stop) {
  FileJob job = item.job;
  std::filesystem::path folder = std::filesystem::absolute(job.output).parent_path();
  for (; folder.has_relative_path() && !std::filesystem::exists(folder);
       folder = folder.parent_path()) {
    job.output = folder.parent_path() / ("planned-" + pathToText(item.job.output.filename()));
  }
  channelsToChooseFor(job);
  job.psfs = psfs.psfsFor(job.recipe, item.stack.probe->info, stop);
  return planFileJob(job, devices, {.stop = stop});
}

BatchSummary printPlans(const Batch& batch, const Placement& placement, std::stop_token stop) {
  const Listing listing =
      listBatch(batch, {stop, [](const Note& note) { std::cout << lineOf(note) << '\n'; }});
  DeviceQueue devices(placement);
  PsfCache psfs;
  BatchSummary summary;
  for (const BatchItem& item : listing.items) {
    BatchRow row = examine(item.job, item.row);
    const bool opens = item.stack.probe->problem.empty();
    std::cout << fmt::format("\n{}{} -> {}\n", row.name,
                             opens ? fmt::format(" ({})", describeItem(item)) : "",
                             pathToText(row.output));
    try {
      if (row.state == BatchRow::State::Waiting) {
        const JobPlan plan = planItem(item, devices, psfs, stop);
        printIndented(describePlan(plan));
        for (const Note& note : plan.notes) {
          printIndented(lineOf(note));
        }
      }
    } catch (const Error& error) {
      row.state = BatchRow::State::Failed;
      row.message = error.what();
    }
    printIndented(row.state == BatchRow::State::UpToDate ? "Up to date." : row.message);
    summary.count(row);
  }
  return summary;
}

void runBatchCommand(const BatchArguments& arguments, std::stop_token stop) {
  const Batch batch = batchOf(arguments);
  const Placement& placement = arguments.placement;
  if (arguments.recipe.file) {
    refuseRemakingRecipe(batch, textToPath(*arguments.recipe.file), stop);
  }
  if (arguments.dryRun) {
    if (const BatchSummary summary = printPlans(batch, placement, stop); !summary.failed.empty()) {
      throw Error(counted(std::ssize(summary.failed), "stack") + " would fail.");
    }
    return;
  }
  BatchConsole console(arguments.quiet, arguments.watch);
  const BatchSummary summary =
      runWithPage(batch, placement, console.observer(stop), [&](const BatchObserver& observer) {
        return arguments.slurm.wanted
                   ? runBatchOnSlurm(batch, placement, arguments.slurm.options, observer)
               : arguments.watch ? watchBatch(batch, arguments.watching, placement, observer)
                                 : runBatch(batch, placement, observer);
      });
  console.finish(summary);
  if (summary.unfinished > 0) {
    throwIfCancelled(stop);
  }
}

void addBatchFileOptions(CLI::App& command, BatchArguments& arguments) {
  Batch& batch = arguments.batch;
  command.add_option("inputs", arguments.inputs, "Stacks, or folders of them.")
      ->required()
      ->type_name("PATH");
  command.add_option("-o,--output", arguments.output, "The folder for the results.")
      ->required()
      ->type_name("FOLDER");
  command
      .add_option("--pattern", batch.pattern,
                  "Which names: * is any text, {c} marks the channel, and {z} joins planes.")
      ->type_name("PATTERN");
  command.add_option("--format", batch.format, "Of the results. Default: like each input.")
      ->transform(
          CLI::IsMember({"tif", "ome.tif", "ome.zarr", "ims"}, CLI::ignore_case).description(""))
      ->type_name("tif|ome.tif|ome.zarr|ims");
  command.add_flag("--overwrite", arguments.overwrite, "Replace results that are not up to date.");
  addWritingOptions(command, batch.writing, arguments.quiet);
  command.add_flag("--dry-run", arguments.dryRun,
                   "Print what matched, how it is grouped and the plans, and write nothing.");
}

CLI::Option* addWatchOptions(CLI::App& command, BatchArguments& arguments) {
  CLI::Option* watch =
      command.add_flag("--watch", arguments.watch, "Go on taking stacks as they become whole.")
          ->group("Watching");
  for (CLI::Option* option :
       {command.add_option("--idle", arguments.watching.idle,
                           "End once no file has changed for so long. Default: at Ctrl-C."),
        command.add_option("--settle", arguments.watching.settle,
                           "How long a stack must stay unchanged if nothing shows that it is "
                           "whole. Default: 30.")}) {
    const CLI::Validator isTime(
        [](const std::string& text) {
          return toNumber(text).value_or(0) > 0 ? "" : "Give a number of seconds above 0.";
        },
        "");
    option->check(isTime)->type_name("SECONDS")->needs(watch)->group("Watching");
  }
  return watch;
}

}  // namespace

void addBatchCommand(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<BatchArguments>();
  CLI::App& command = *app.add_subcommand("batch", "Run one recipe on many stacks.");
  addBatchFileOptions(command, *arguments);
  addRecipeFileOption(command, arguments->recipe);
  addMicroscopeOption(command, arguments->recipe);
  CLI::Option* watch = addWatchOptions(command, *arguments);
  addSlurmOptions(command, arguments->slurm)->excludes(watch);
  addPlacementOptions(command, arguments->placement);
  addOptions(command, arguments->recipe, psfOptions(), "PSF");
  addOptions(command, arguments->recipe, solverOptions(), "Solver");
  addOptions(command, arguments->recipe, {channelsOption()}, "Solver");
  addAutoOption(command, arguments->recipe);
  command
      .add_flag("--auto-each", arguments->batch.choosesForEach,
                "Let Auto choose for each stack. By default one choice serves all, so that their "
                "results can be compared.")
      ->group("Quality");
  command
      .add_flag("--check-each", arguments->batch.checksEach,
                "At the end, check each result as --report does, for the verdicts in results.html.")
      ->group("Quality")
      ->excludes("--slurm");
  addOptions(command, arguments->recipe, stepOptions(), "Steps");
  addOptions(command, arguments->recipe, fileOptions(), "Files");
  command.footer(
      "Each result is named after its input. The same command again does only what is missing.\n\n"
      "Examples:\n"
      "  limpid batch raw --recipe recipe.json -o sharp\n"
      "  limpid batch raw --pattern \"*_ch{c}_*\" --psf green.tif --psf red.tif -o sharp\n"
      "  limpid batch raw --recipe recipe.json -o sharp --watch\n"
      "  limpid batch raw --recipe recipe.json -o sharp --slurm --sbatch=\"--gres=gpu:1\"");
  command.callback([=] { runBatchCommand(*arguments, stop); });
}

}  // namespace limpid::cli
