#include <algorithm>
#include <iterator>

#include "app/cli/console.h"
#include "app/cli/job_options.h"
#include "app/cli/slurm_options.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/io/output_names.h"
#include "core/io/units.h"
#include "core/quality/auto/job_choice.h"
#include "core/quality/findings.h"
#include "core/quality/report_html.h"
#include "core/quality/verdict.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/geometry.h"
#include "core/recipe/resolve.h"

namespace limpid::cli {
namespace {

struct DeconvolveArguments {
  JobArguments job;
  std::optional<std::string> report;
  std::uint32_t seed = FileJob().seed;
  SlurmArguments slurm;
};

/// Checks its name, and that there is something to report on, before any long work.
void beginReport(const std::string& name, const FileJob& job, const JobArguments& arguments,
                 std::optional<PendingFile>& file) {
  const std::string ending = toLowerCase(pathToText(textToPath(name).extension()));
  if (ending != ".html" && ending != ".htm") {
    throw UsageError(fmt::format("--report must end in .html, but is \"{}\".", name));
  }
  if (!uses(MethodKind::Deconvolve, job.recipe, solverInfo(job.source->info(), job.recipe))) {
    throw UsageError("--report is for deconvolution, but no channel is deconvolved.");
  }
  checkFileJob(job);
  std::vector<std::filesystem::path> read = filesNamedIn(arguments.recipe);
  std::ranges::copy(inputsOf(job), std::back_inserter(read));
  read.push_back(job.output);
  refuseInputAsOutput(textToPath(name), read, job.source.get());
  file.emplace(textToPath(name), arguments.files.ifExists());
}

void writeReport(Study study, const FileJob& job, std::vector<Note> notes, PendingFile& file,
                 Console& console, std::stop_token stop) {
  console.note({.text = "Checking the result for the report."});
  const AutoChoice choice = job.choice.value_or(AutoChoice());
  study.recipe = withChoice(study.recipe, choice, study.pipeline->solverInfo());
  const ReportSubject subject{.stack = job.input,
                              .result = openStack(truePath(job.output)),
                              .notes = std::move(notes),
                              .choice = choice};
  const Report report = makeReport(study, subject, console.observer(std::move(stop)));
  saveReport(report, file);
  const Verdict verdict = verdictOf(report);
  console.note({.text = verdict.heading(), .warning = verdict.fitness != Fitness::ToMeasure});
  for (const std::string& reason : verdict.reasons) {
    console.note({.text = reason, .warning = true});
  }
}

/// The one that is given; or else it offers one that matches, where nothing else describes the
/// optics.
void useMicroscope(const RecipeArguments& given, FileJob& job, Console& console) {
  const StackInfo& stack = job.source->info();
  if (given.microscope) {
    job.recipe = given.recipeFor(stack);
    for (const Note& note : notesOnMicroscope(*given.microscope, job.recipe, stack)) {
      console.note(note);
    }
  } else if (!given.file && job.recipe.psfs.empty()) {
    const std::vector<Microscope> saved = savedMicroscopes().all;
    if (const Microscope* match = matchingMicroscope(saved, stack)) {
      console.note({.text = fmt::format(
                        "The stack matches a saved microscope. To use it, add --microscope \"{}\".",
                        match->name)});
    }
  }
}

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
  useMicroscope(arguments.job.recipe, job, console);
  channelsToChooseFor(job);
  if (!devices) {
    runOnSlurm(job, placement, arguments.slurm, files.quiet, stop);
    return;
  }
  if (arguments.job.dryRun) {
    printPlan(job, *devices, console.observer(stop));
    return;
  }
  std::optional<PendingFile> reportFile;
  if (arguments.report) {
    beginReport(*arguments.report, job, arguments.job, reportFile);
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
  if (arguments.report && study && reportFile) {
    Console checking(files.quiet);
    writeReport(*study, job, std::move(notes), *reportFile, checking, stop);
    checking.finish(*arguments.report);
  }
}

void addQualityOptions(CLI::App& command, DeconvolveArguments& arguments) {
  addAutoOption(command, arguments.job.recipe);
  command
      .add_option("--report", arguments.report,
                  "Check the result, and write a page with a verdict, pictures and measurements.")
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
  addOptions(command, arguments->job.recipe, psfOptions(), "PSF");
  addOptions(command, arguments->job.recipe, solverOptions(), "Solver");
  addOptions(command, arguments->job.recipe, {channelsOption()}, "Solver");
  addQualityOptions(command, *arguments);
  addOptions(command, arguments->job.recipe, stepOptions(), "Steps");
  addOptions(command, arguments->job.recipe, fileOptions(), "Files");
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
