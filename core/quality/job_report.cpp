#include "core/quality/job_report.h"

#include <fmt/format.h>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/io/output_names.h"
#include "core/io/units.h"
#include "core/quality/report_html.h"
#include "core/quality/verdict.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

std::filesystem::path checkedReportName(const std::filesystem::path& path, const FileJob& job,
                                        std::vector<std::filesystem::path> kept) {
  const std::string ending = toLowerCase(pathToText(path.extension()));
  if (ending != ".html" && ending != ".htm") {
    throw UsageError(
        fmt::format("{} must end in .html, but is {}.", controlFor("report"), quotePath(path)));
  }
  if (!uses(MethodKind::Deconvolve, job.recipe, solverInfo(job.source->info(), job.recipe))) {
    throw UsageError(controlFor("report") +
                     " is for deconvolution, but no channel is deconvolved.");
  }
  std::ranges::copy(inputsOf(job), std::back_inserter(kept));
  kept.push_back(job.output);
  refuseInputAsOutput(path, kept, job.source.get());
  return path;
}

}  // namespace

JobReport::JobReport(const std::filesystem::path& path, const FileJob& job,
                     std::vector<std::filesystem::path> kept)
    : file_(checkedReportName(path, job, std::move(kept)), job.ifExists) {}

void JobReport::write(Study study, const FileJob& job, std::shared_ptr<const Source> result,
                      std::vector<Note> notes, const Observer& observer) {
  observer.note({.text = "Checking the result for the report."});
  const AutoChoice choice = job.choice.value_or(AutoChoice());
  study.recipe = withChoice(study.recipe, choice, study.pipeline->solverInfo());
  const ReportSubject subject{
      .stack = job.input, .result = std::move(result), .notes = std::move(notes), .choice = choice};
  const Report report = makeReport(study, subject, observer);
  saveReport(report, file_);
  const Verdict verdict = verdictOf(report);
  observer.note({.text = verdict.heading(), .warning = verdict.fitness != Fitness::ToMeasure});
  for (const std::string& reason : verdict.reasons) {
    observer.note({.text = reason, .warning = true});
  }
}

}  // namespace limpid
