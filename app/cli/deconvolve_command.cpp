#include <algorithm>

#include "app/cli/console.h"
#include "app/cli/job_options.h"
#include "app/cli/slurm_options.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/quality/auto/job_choice.h"
#include "core/quality/job_report.h"
#include "core/recipe/options/parameters.h"

namespace limpid::cli {
namespace {

struct DeconvolveArguments {
  JobArguments job;
  std::optional<std::string> report;
  std::uint32_t seed = FileJob().seed;
  SlurmArguments slurm;
};

void deconvolve(const DeconvolveArguments& arguments, std::stop_token stop) {
  const FileArguments& files = arguments.job.files;
  const Placement& placement = arguments.job.placement;
  Console console(files.quiet);
  const Recipe recipe = arguments.job.recipe.recipe();
  refuseIdlePsf(arguments.job.recipe.flags, recipe);
  // Opening a GPU takes a while, and goes on meanwhile.
  std::optional<DeviceQueue> devices;
  if (!arguments.slurm.wanted || arguments.job.dryRun) {
    devices.emplace(placement);
  }
  FileJob job = openJob(arguments.job, recipe);
  job.seed = arguments.seed;
  const RecipeRequest& given = arguments.job.recipe;
  if (given.microscope) {
    job.recipe = given.recipeFor(job.source->info());
  }
  std::ranges::for_each(given.notesOnOptics(job.recipe, job.source->info()),
                        console.observer(stop).note);
  channelsToChooseFor(job);
  if (!devices) {
    runOnSlurm(job, placement, arguments.slurm, files.quiet, stop);
    return;
  }
  if (arguments.job.dryRun) {
    printPlan(job, *devices, console.observer(stop));
    return;
  }
  std::optional<JobReport> report;
  if (arguments.report) {
    checkFileJob(job);
    report.emplace(textToPath(*arguments.report), job, filesNamedIn(given));
  }
  chooseForJob(job, *devices, Console(files.quiet).observer(stop));
  std::optional<Study> study;
  if (arguments.report) {
    study = studyOf(job, *devices, console.observer(stop));
  }

  std::vector<Note> notes;
  Observer observer = console.observer(stop);
  observer.note = [&](const Note& note) {
    console.note(note);
    notes.push_back(note);
  };
  runFileJob(job, *devices, observer);
  console.finish(files.output);
  if (arguments.report && study && report) {
    Console checking(files.quiet);
    report->write(*study, job, openStack(truePath(job.output)), std::move(notes),
                  checking.observer(stop));
    checking.finish(*arguments.report);
  }
}

void addQualityOptions(CLI::App& command, DeconvolveArguments& arguments) {
  addAutoOption(command, arguments.job.recipe);
  command.add_option("--report", arguments.report, std::string(parameters::kReport.help))
      ->type_name("FILE.html")
      ->group("Quality");
  command.add_option("--seed", arguments.seed, std::string(parameters::kSeed.help))
      ->check(CLI::Range(parameters::kSeed.least, parameters::kSeed.most).description(""))
      ->type_name("N")
      ->group("Quality");
}

}  // namespace

void addDeconvolveCommand(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<DeconvolveArguments>();
  CLI::App& command = *app.add_subcommand("deconvolve", "Deconvolve a stack with a PSF.");
  addFileOptions(command, arguments->job.files);
  addRecipeFileOption(command, arguments->job.recipe);
  addMicroscopeOption(command, arguments->job.recipe);
  addFlagsOf(command, arguments->job.recipe, "deconvolve");
  addQualityOptions(command, *arguments);
  addRunOptions(command, arguments->job);
  addSlurmOptions(command, arguments->slurm)->excludes("--report");
  command.footer(
      "Without --iterations, Auto chooses them, and the regularisers unless some are given.\n"
      "It first fits to the stack what is not stated of a generated PSF.\n"
      "The result is in the input's units less the background, and carries its recipe.\n\n"
      "Examples:\n"
      "  limpid deconvolve cell.tif --psf psf.tif -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --iterations 40 --tv 0.005 -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --report sharp.html -o sharp.tif\n"
      "  limpid deconvolve cell.ome.tif --for-channel 2 --iterations 60 -o sharp.ome.tif\n"
      "  limpid deconvolve next.tif --recipe sharp.tif -o next-sharp.tif");
  command.callback([=] { deconvolve(*arguments, stop); });
}

}  // namespace limpid::cli
