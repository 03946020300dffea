#include "ui/window/command_table.h"

#include "core/io/contents.h"
#include "ui/panels/sweep_dialog.h"
#include "ui/view/ortho_view.h"
#include "ui/window/diagnostics_dialog.h"
#include "ui/window/file_commands.h"
#include "ui/window/help.h"
#include "ui/window/microscope_commands.h"
#include "ui/window/quality_commands.h"

namespace limpid::ui {
namespace {

using Group = std::vector<Command>;

QString tr(const char* text) {
  return QObject::tr(text);
}

/// Enables the commands only while a stack is open.
Group withStack(const Session& session, Group group) {
  for (Command& command : group) {
    command.enabled = [&session, also = command.enabled] {
      return session.hasStack() && (!also || also());
    };
  }
  return group;
}

Menu fileMenu(const CommandTargets& t) {
  const Group opening{{.id = "open",
                       .text = tr("&Open Stack…"),
                       .keys = "Ctrl+O",
                       .tip = tr("Open a stack"),
                       .run = [&] { t.files.chooseStack(); },
                       .icon = "open",
                       .shortText = tr("Open")},
                      {.id = "open-folder",
                       .text = tr("Open &Folder…"),
                       .tip = tr("Open a folder of planes or stacks"),
                       .run = [&] { t.files.chooseFolder(); },
                       .shortText = tr("Open a folder…")},
                      {.id = "open-as",
                       .text = tr("Open &As…"),
                       .tip = tr("Choose a file, and how it is read"),
                       .run = [&] { t.files.chooseStackAndReading(); }},
                      {.id = "open-sample",
                       .text = tr("Open the Sa&mple"),
                       .tip = tr("Open a simulated cell with its PSF"),
                       .run = [&] { t.files.open({.sample = true}); },
                       .shortText = tr("Try the sample")}};
  const Group inputs{
      {.id = "choose-psf",
       .text = tr("Choose &PSF…"),
       .keys = "Ctrl+Shift+O",
       .tip = tr("Choose the PSF's file"),
       .run = [&] { t.files.choosePsf(); },
       .shortText = tr("Choose…")},
      {.id = "choose-series",
       .text = tr("&Choose Series…"),
       .tip = tr("Choose another image or stage position of this file"),
       .run = [&] { t.files.chooseSeries(); },
       .enabled =
           [&] { return t.session.hasStack() && contentsOf(*t.session.file()).series.size() > 1; }},
      {.id = "read-as",
       .text = tr("Rea&d As…"),
       .tip = tr("Change the series, the axes or a folder's grouping"),
       .run = [&] { t.files.changeReading(); },
       .shortText = tr("Read as…")},
      {.id = "save-psf",
       .text = tr("Save PS&F…"),
       .tip = tr("Save the PSF as it is used"),
       .run = [&] { t.files.savePsf(); },
       .enabled = [&] { return !t.session.inputs.psfs().empty(); },
       .shortText = tr("Save…")},
      {"info", tr("Stack &Information"), "Ctrl+I", tr("Show what the file says about itself"),
       [&] { showStackInformation(t.session, t.window); }}};
  const Group saving{{.id = "save",
                      .text = tr("&Save Result…"),
                      .keys = "Ctrl+S",
                      .tip = tr("Save the result of Deconvolve"),
                      .run = [&] { t.files.saveResult(); },
                      .enabled =
                          [&] {
                            return t.session.result.exists() && !t.session.result.busy() &&
                                   !t.session.opening();
                          },
                      .icon = "save",
                      .shortText = tr("Save result")},
                     {"save-stack", tr("Save Ra&w Stack As…"), "",
                      tr("Write the same voxels in another format"), [&] { t.files.saveStack(); }},
                     {.id = "export-figure",
                      .text = tr("&Export Figure…"),
                      .keys = "Ctrl+E",
                      .tip = tr("Save a picture with a scale bar, for a paper or a talk"),
                      .run = [&] { t.files.exportFigure(t.view.visibleBox()); },
                      .shortText = tr("Figure")}};
  return {tr("&File"),
          {opening,
           withStack(t.session, inputs),
           withStack(t.session, saving),
           {{"quit", tr("&Quit"), "Ctrl+Q", tr("Close Limpid"), [&] { t.window.close(); }}}}};
}

Menu recipeMenu(const CommandTargets& t) {
  RecipeModel& recipe = t.session.recipe;
  const Group history{{.id = "undo",
                       .text = tr("&Undo"),
                       .keys = "Ctrl+Z",
                       .tip = tr("Undo the last change of parameters"),
                       .run = [&] { recipe.undo(); },
                       .enabled = [&] { return recipe.canUndo(); },
                       .icon = "undo"},
                      {.id = "redo",
                       .text = tr("&Redo"),
                       .keys = "Ctrl+Shift+Z; Ctrl+Y",
                       .tip = tr("Redo what was undone"),
                       .run = [&] { recipe.redo(); },
                       .enabled = [&] { return recipe.canRedo(); },
                       .icon = "redo"}};
  const Group loading{{"load-recipe", tr("&Load Recipe…"), "Ctrl+L",
                       tr("Take the parameters from a recipe, or from an earlier result"),
                       [&] { t.files.loadRecipe(); }}};
  const Group files{{"save-recipe", tr("&Save Recipe…"), "Ctrl+Shift+S", tr("Save the parameters"),
                     [&] { t.files.saveRecipe(); }},
                    {.id = "copy-command",
                     .text = tr("&Copy as Command Line"),
                     .keys = "Ctrl+Alt+C",
                     .tip = tr("Copy the command that runs this job"),
                     .run = [&] { t.files.copyCommandLine(); },
                     .enabled = [&] { return !t.session.lacksPsf(); }}};
  const Group running{{.id = "sweep",
                       .text = tr("S&weep…"),
                       .keys = "Ctrl+T",
                       .tip = tr("Preview many values of two parameters at once"),
                       .run = [&] { (new SweepDialog(t.session, &t.window))->open(); },
                       .enabled =
                           [&] {
                             return !t.session.preview.jobs().empty() &&
                                    t.session.channels.shown().method != MethodKind::None &&
                                    !t.session.result.busy() && !t.session.quality.busy();
                           },
                       .shortText = tr("Sweep…")},
                      {.id = "deconvolve",
                       .text = tr("&Deconvolve"),
                       .keys = "Ctrl+Return",
                       .tip = tr("Deconvolve the whole stack: every channel and time point"),
                       .run = [&] { t.files.deconvolve(); },
                       .enabled = [&] { return t.session.canDeconvolve(); }},
                      {.id = "queue",
                       .text = tr("Run on &Many Stacks"),
                       .keys = "Ctrl+B",
                       .tip = tr("Show the queue, which runs this recipe on files and folders"),
                       .run = [&] { t.showTab("queue-panel"); },
                       .enabled = [&] { return t.session.hasStack(); }},
                      {.id = "cancel",
                       .text = tr("C&ancel"),
                       .keys = "Ctrl+.",
                       .tip = tr("Stop deconvolving, saving, Auto or the report"),
                       .run = [&] { t.session.cancel(); },
                       .enabled = [&] { return t.session.canCancel(); }}};
  return {tr("&Recipe"),
          {history, loading, withStack(t.session, files), running, qualityCommands(t)}};
}

Menu compareMenu(const CommandTargets& t) {
  Comparison& comparison = t.session.comparison;
  const auto mode = [&](ViewMode which, const char* id, const QString& text, const char* keys,
                        const QString& tip) {
    return Command{.id = id,
                   .text = text,
                   .keys = keys,
                   .tip = tip,
                   .run = [&, which] { comparison.setMode(which); },
                   .checked = [&, which] { return comparison.mode() == which; }};
  };
  const Group modes{
      mode(ViewMode::Raw, "raw", tr("Raw"), "1", tr("Show the raw data")),
      mode(ViewMode::Result, "result", tr("Result"), "2", tr("Show the preview or the result")),
      mode(ViewMode::Split, "split", tr("Split"), "3", tr("Wipe between raw data and result")),
      mode(ViewMode::SideBySide, "side-by-side", tr("Side by side"), "4; Ctrl+G",
           tr("Show raw data and result next to each other")),
      mode(ViewMode::Residual, "residual", tr("Residual"), "5",
           tr("Show what the result leaves unexplained; it should look like noise"))};
  Group pins{{.id = "pin",
              .text = tr("&Pin This Preview"),
              .keys = "P",
              .tip = tr("Keep this preview to compare others with"),
              .run =
                  [&] {
                    t.session.pin();
                    t.showTab("pins");
                  },
              .enabled = [&] { return t.session.canPin(); },
              .shortText = tr("Pin")}};
  for (std::size_t i = 0; i < Comparison::kMostCandidates; ++i) {
    const auto chosen = [&, i] { return comparison.reference() == i; };
    pins.push_back(
        {.id = QString("pin-%1").arg(i + 1),
         .text = tr("Compare with Pin in Place %1").arg(i + 1),
         .keys = QString::number(6 + i),
         .tip = tr("Compare with the pin in place %1").arg(i + 1),
         .run = [&, i,
                 chosen] { comparison.compareWith(chosen() ? std::nullopt : std::optional(i)); },
         .enabled = [&, i] { return i < comparison.candidates().size(); },
         .checked = chosen});
  }
  const Group profile{{"profile", tr("&Line Profile"), "Ctrl+K",
                       tr("Plot values along a line, which the next drag draws"),
                       [&] {
                         t.view.expectLine();
                         t.showTab("profile-panel");
                       }},
                      {.id = "save-profile",
                       .text = tr("&Save Profile…"),
                       .tip = tr("Save the profile's values as a CSV table"),
                       .run = [&] { t.files.saveProfile(); },
                       .shortText = tr("Save CSV…")}};
  return {tr("&Compare"), {withStack(t.session, modes), pins, withStack(t.session, profile)}};
}

Menu goMenu(const CommandTargets& t) {
  Position& position = t.session.position;
  const auto step = [&](const char* id, const QString& text, const char* keys, int axis, int by) {
    return Command{.id = id,
                   .text = text,
                   .keys = keys,
                   .tip = text,
                   .run = [&, axis, by] { position.step(axis, by); },
                   .onlyWithin = &t.view};
  };
  const auto frame = [&](const char* id, const QString& text, const char* keys, Frame by) {
    return Command{id, text, keys, text, [&, by] {
                     const Frame now = position.frame();
                     position.setFrame({now.time + by.time, now.channel + by.channel});
                   }};
  };
  const Group slices{step("previous-slice", tr("Previous slice"), "<; Left; ,", 2, -1),
                     step("next-slice", tr("Next slice"), ">; Right; .", 2, 1)};
  const Group crosshair{step("left", tr("Crosshair left"), "Shift+Left", 0, -1),
                        step("right", tr("Crosshair right"), "Shift+Right", 0, 1),
                        step("up", tr("Crosshair up"), "Shift+Up", 1, -1),
                        step("down", tr("Crosshair down"), "Shift+Down", 1, 1)};
  const Group frames{frame("previous-channel", tr("Previous channel"), "[", {0, -1}),
                     frame("next-channel", tr("Next channel"), "]", {0, 1}),
                     frame("previous-time", tr("Previous time point"), "Alt+Left", {-1, 0}),
                     frame("next-time", tr("Next time point"), "Alt+Right", {1, 0}),
                     {.id = "play",
                      .text = tr("Play through time"),
                      .keys = "\\",
                      .tip = tr("Play or pause the time points"),
                      .run = [&] { t.session.player.setPlaying(!t.session.player.isPlaying()); },
                      .enabled = [&] { return t.session.shownStack().timePoints > 1; },
                      .checked = [&] { return t.session.player.isPlaying(); }}};
  return {tr("&Go"),
          {withStack(t.session, slices), withStack(t.session, crosshair),
           withStack(t.session, frames)}};
}

Menu viewMenu(const CommandTargets& t) {
  const Group zoom{
      {"zoom-in", tr("Zoom &In"), "+; =", tr("Zoom in"), [&] { t.view.zoomBy(1.5); }},
      {"zoom-out", tr("Zoom &Out"), "-", tr("Zoom out"), [&] { t.view.zoomBy(1 / 1.5); }},
      {.id = "fit",
       .text = tr("&Fit"),
       .keys = "F",
       .tip = tr("Fit the stack in the panes"),
       .run = [&] { t.view.camera().startFitting(); },
       .icon = "fit"},
      {"actual-size", tr("&Actual Size"), "Ctrl+0", tr("One pixel for each voxel"),
       [&] { t.view.showActualSize(); }},
      {"reset-view", tr("&Reset View"), "Ctrl+R", tr("Fit, and turn the projection back"),
       [&] { t.view.resetView(); }},
      {.id = "fill",
       .text = tr("Fill the Window with One &Pane"),
       .keys = "F11",
       .tip = tr("Fill the window with one pane, or go back; a double click does the same"),
       .run = [&] { t.view.toggleFilled(); },
       .checked = [&] { return t.view.isFilled(); }},
      {.id = "project",
       .text = tr("&Maximum Projection"),
       .keys = "M",
       .tip = tr("Show the brightest voxels through the stack in place of slices"),
       .run = [&] { t.session.comparison.setProjection(!t.session.comparison.wantsProjection()); },
       .checked = [&] { return t.session.comparison.wantsProjection(); },
       .shortText = tr("Projection")}};
  const Group contrast{{.id = "auto-contrast",
                        .text = tr("Stretch &Contrast"),
                        .keys = "N; Ctrl+Shift+C",
                        .tip = tr("Fit the contrast to what is on show"),
                        .run = [&] { t.session.contrast.fit(); },
                        .shortText = tr("Stretch")},
                       {.id = "reset-contrast",
                        .text = tr("Reset Co&ntrast"),
                        .tip = tr("Show the full range of values"),
                        .run = [&] { t.session.contrast.showFullRange(); },
                        .shortText = tr("Reset")}};
  const auto theme = [&](Theme which, const char* id, const QString& text) {
    return Command{.id = id,
                   .text = text,
                   .tip = text,
                   .run = [&, which] { t.setTheme(which); },
                   .checked = [&, which] { return t.theme() == which; }};
  };
  return {tr("&View"),
          {withStack(t.session, zoom),
           withStack(t.session, contrast),
           {{.id = "guides",
             .text = tr("Cross&hair and Box"),
             .keys = "H",
             .tip = tr("Show or hide the crosshair and the box"),
             .run = [&] { t.view.camera().showGuides(!t.view.camera().guidesShown()); },
             .checked = [&] { return t.view.camera().guidesShown(); }},
            {.id = "wheel-zooms",
             .text = tr("&Wheel Zooms"),
             .tip = tr("Swap the wheel's stepping and zooming"),
             .run = [&] { t.view.setWheelZooms(!t.view.wheelZooms()); },
             .checked = [&] { return t.view.wheelZooms(); }}},
           {theme(Theme::System, "system-theme", tr("&System Theme")),
            theme(Theme::Light, "light-theme", tr("&Light Theme")),
            theme(Theme::Dark, "dark-theme", tr("&Dark Theme"))}}};
}

Menu helpMenu(const CommandTargets& t) {
  return {
      tr("&Help"),
      {{{"manual", tr("&Manual"), "F1", tr("Open the manual at the panel in use"), t.showManual},
        {"keys", tr("&Keys and Mouse"), "?", tr("List the keys"), t.showKeys},
        {.id = "diagnostics",
         .text = tr("&Diagnostics"),
         .tip = tr("Say why no GPU works, test one, and list the versions for a bug report"),
         .run = [&] { showDiagnostics(t.window); }},
        {.id = "about", .text = tr("&About Limpid"), .tip = tr("About Limpid"), .run = [&] {
           showAbout(t.window);
         }}}}};
}

}  // namespace

std::vector<Menu> commandTable(const CommandTargets& targets) {
  return {fileMenu(targets),    recipeMenu(targets), microscopeMenu(targets), viewMenu(targets),
          compareMenu(targets), goMenu(targets),     helpMenu(targets)};
}

}  // namespace limpid::ui
