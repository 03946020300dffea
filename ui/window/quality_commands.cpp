#include "ui/window/quality_commands.h"

#include "core/quality/report.h"
#include "core/recipe/channels.h"
#include "ui/window/file_commands.h"

namespace limpid::ui {
namespace {

void startAuto(Session& session) {
  Recipe recipe = session.recipe.asked();
  if (session.channels.linked() || !session.recipe.leftToAuto().empty()) {
    leaveToAuto(recipe);
  } else {
    editChannel(recipe, session.steps.latest()->solverInfo(), session.position.frame().channel,
                leaveToAuto);
  }
  session.recipe.replace(recipe);
}

/// A reopened result has those that its recipe gives.
const PreparedPsfs& psfsOfResult(const Session& session) {
  return session.result.isReopened() && session.resultIsCurrent() ? session.inputs.psfs()
                                                                  : session.result.psfs();
}

void startReport(Session& session) {
  const ResultModel& result = session.result;
  AutoChoice choice = session.recipe.choice().value_or(AutoChoice());
  std::erase_if(choice.channels, [&](const auto& chosen) {
    const Recipe made = forChannel(result.recipe(), {}, chosen.first);
    return made.iterations != chosen.second.iterations ||
           made.solver.regularisers != chosen.second.regularisers;
  });
  const Study study{.source = session.file(),
                    .recipe = result.recipe(),
                    .psfs = psfsOfResult(session),
                    .backend = session.devices.current(),
                    .memoryLimit = session.plan.memoryLimit()};
  const ReportSubject subject{.stack = session.stackPath(),
                              .result = result.frames().source(),
                              .notes = result.notes(),
                              .time = session.position.frame().time,
                              .choice = choice};
  session.quality.examine(study, subject, session.preview.release());
}

}  // namespace

std::vector<Command> qualityCommands(const CommandTargets& t) {
  Session& session = t.session;
  return {{.id = "auto",
           .text = QObject::tr("Choose Settings Aut&omatically"),
           .keys = "Ctrl+U",
           .tip = QObject::tr("Choose the iterations and regularisers from the data"),
           .run = [&] { startAuto(session); },
           .enabled =
               [&session] {
                 return session.canDeconvolve() && session.deconvolves() &&
                        session.channels.shown().method == MethodKind::Deconvolve;
               },
           .shortText = QObject::tr("Auto")},
          {.id = "fit-psf",
           .text = QObject::tr("&Fit the PSF"),
           .tip = QObject::tr("Find what is not stated of the PSF from the stack itself"),
           .run = [&] { session.fit.request(); },
           .enabled =
               [&session] {
                 Recipe asked = session.recipe.asked();
                 asked.fitPsf = true;
                 return session.canDeconvolve() && !session.fit.busy() &&
                        wantsFit(asked, session.steps.latest()->solverInfo());
               },
           .shortText = QObject::tr("Fit")},
          {.id = "report",
           .text = QObject::tr("Make Quality Re&port"),
           .tip = QObject::tr("Check whether the result can be trusted"),
           .run =
               [&] {
                 startReport(session);
                 t.showTab("report-panel");
               },
           .enabled =
               [&session] {
                 return session.result.exists() && session.canDeconvolve() &&
                        !psfsOfResult(session).empty();
               },
           .shortText = QObject::tr("Make report")},
          {.id = "save-report",
           .text = QObject::tr("Save Repor&t…"),
           .tip = QObject::tr("Save the report as one HTML file"),
           .run = [&] { t.files.saveReport(); },
           .enabled = [&] { return session.quality.reportIsOf(session.result.frames().source()); },
           .shortText = QObject::tr("Save…")}};
}

}  // namespace limpid::ui
