#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/output_file.h"
#include "app/cli/quality_options.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/job/devices.h"
#include "core/job/psf_geometry.h"
#include "core/job/step_fields.h"
#include "core/quality/findings.h"
#include "core/quality/report_html.h"

namespace limpid::cli {
namespace {

struct DeconvolveArguments {
  FileArguments files;
  RecipeArguments recipe;
  Placement placement;
  QualityArguments quality;
};

void writeReport(const Study& study, ReportSubject subject, PendingFile& file,
                 const DeconvolveArguments& arguments, std::stop_token stop) {
  Console console(arguments.files.quiet);
  console.note({.text = "Checking the result for the report."});
  subject.result = openStack(textToPath(arguments.files.output));
  const Report report = makeReport(study, subject, console.observer(stop));
  saveReport(report, file);
  for (const Note& note : findingsOf(report)) {
    console.note(note);
  }
  console.finish(*arguments.quality.report);
}

void deconvolve(const DeconvolveArguments& arguments, std::stop_token stop) {
  const auto& [files, given, placement, quality] = arguments;
  Console console(files.quiet);
  Study study{.recipe = given.recipe(),
              .memoryLimit = placement.memoryLimit,
              .gain = quality.gain,
              .seed = quality.seed};
  validate(quality, given.flags, study.recipe);
  const auto isGiven = [&](const parameters::Parameter& parameter) {
    return std::ranges::count(arguments.recipe.flags, parameter.name, &GivenFlag::name) > 0;
  };
  if (study.recipe.method != Method::Deconvolve && isGiven(parameters::kPsf) &&
      !isGiven(parameters::kMethod)) {
    throw UsageError(
        "A PSF is given, but the recipe does not deconvolve. Add --method deconvolve.");
  }
  ReportSubject subject{.stack = textToPath(files.input)};
  study.source = openStack(subject.stack, study.recipe.reading);

  // Both names are claimed before any long work.
  const auto sink = createOutput(files, resultInfo(study.source->info(), study.recipe),
                                 filesReadBy(study.recipe), stop);
  std::optional<PendingFile> reportFile;
  if (quality.report) {
    reportFile.emplace(textToPath(*quality.report),
                       files.overwrite ? IfExists::Replace : IfExists::Refuse);
  }
  if (quality.automatic || quality.report) {
    study.psfs = loadSolverPsfs(study.recipe, study.source->info(), stop);
    study.backend = openDevice(placement.device);
  }
  if (quality.automatic) {
    const AutoChoice choice = chooseOnConsole(study, files.quiet, stop);
    study.recipe = choice.applied(study.recipe);
    subject.chosenByAuto = choice.made();
    subject.notes = choice.notes;
  }

  Observer observer = console.observer(stop);
  observer.note = [&](const Note& note) {
    console.note(note);
    subject.notes.push_back(note);
  };
  runJob(*study.source, study.recipe, placement, *sink, observer, study.psfs);
  console.finish(files.output);
  if (reportFile) {
    writeReport(study, subject, *reportFile, arguments, stop);
  }
}

}  // namespace

void addDeconvolveCommand(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<DeconvolveArguments>();
  CLI::App& command = *app.add_subcommand("deconvolve", "Deconvolve a stack with a PSF.");
  addFileOptions(command, arguments->files);
  addRecipeFileOption(command, arguments->recipe);
  addFieldOptions(command, arguments->recipe, psfFields(), "PSF");
  addFieldOptions(command, arguments->recipe, solverFields(), "Solver");
  addQualityOptions(command, arguments->quality);
  addFieldOptions(command, arguments->recipe, stepFields(), "Steps");
  addFieldOptions(command, arguments->recipe, fileFields(), "Files");
  addPlacementOptions(command, arguments->placement);
  command.footer(
      "The result is float32, in the input's units less the background, and carries its recipe.\n\n"
      "Examples:\n"
      "  limpid deconvolve cell.tif --psf psf.tif -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --iterations 40 --tv 0.005 -o sharp.tif\n"
      "  limpid deconvolve dim.tif --psf psf.tif --auto --report sharp.html -o sharp.tif\n"
      "  limpid deconvolve next.tif --recipe sharp.tif -o next-sharp.tif");
  command.callback([=] { deconvolve(*arguments, stop); });
}

}  // namespace limpid::cli
