#include "ui/model/session.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "core/base/mapped.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/resolve.h"
#include "ui/model/control_names.h"
#include "ui/model/text.h"

namespace limpid::ui {

namespace {

/// Where Auto runs, a batch makes a fit of its own.
Recipe forOtherStacks(Recipe recipe, const StackInfo& solved) {
  if (!channelsLeftToAuto(recipe, solved).empty()) {
    recipe.fitted = {};
  }
  return recipe;
}

}  // namespace

Session::Session(const std::string& deviceName)
    : devices(deviceName), plan(!deviceName.starts_with("cuda:")) {
  nameControlsForTheWindow();
  for (Model* model : std::initializer_list<Model*>{
           &recipe,        &channels,         &devices,       &position,    &steps,   &raw,
           &prepared,      &inputs,           &box,           &preview,     &sweep,   &result,
           &contrast,      &comparison,       &fit,           &automatic,   &quality, &plan,
           &rawProjection, &resultProjection, &pinProjection, &microscopes, &player}) {
    connect(model, &Model::changed, this, &Session::propagate);
    connect(model, &Model::failed, this, &Model::failed);
  }
  connect(&opener_, &Worker::finished, this, &Session::propagate);
  connect(&opener_, &Worker::failed, this, &Session::propagate);
  connect(&opener_, &Worker::failed, this, &Model::failed);
  announcement_.setSingleShot(true);
  connect(&announcement_, &QTimer::timeout, this, &Model::changed);
}

void Session::open(const OpenRequest& request) {
  opener_.start([this, request, folder = sampleFolder()](const Worker::Task& task) {
    task.send([this, opened = openFiles(request, folder, task.stop())] {
      adopt(opened);
      propagate();
      if (opened.source) {
        emit stackOpened();
      }
      if (opened.leavesChoice) {
        emit seriesAssumed();
      }
    });
  });
  propagate();
}

void Session::takeRecipe(const Opened& opened) {
  if (opened.source && !isReviewing()) {
    last_ = {recipe.intended(), hasStack() ? std::optional(stack()) : std::nullopt,
             pathToQt(path_.filename()),
             microscopes.chosen() != nullptr && !microscopes.isChanged()};
  }
  const bool carries = opened.source && last_.stack && !opened.recipe;
  const Recipe base = carries ? carriedOver(last_.recipe, *last_.stack, opened.source->info())
                      : opened.source ? last_.recipe
                                      : recipe.asked();
  Recipe next = recipeAfter(opened, base);
  if (next.method == MethodKind::None && !opened.psfs.empty()) {
    next.method = MethodKind::Deconvolve;
  }
  recipe.replace(next);
  if (opened.source) {
    const StackInfo& info = opened.source->info();
    const bool sameMicroscope = carries && last_.hasMicroscope && microscopes.chosen() != nullptr &&
                                opened.psfs.empty() && areRecordedAlike(*last_.stack, info);
    microscopes.follow(info, sameMicroscope);
    if (!opened.microscope.empty()) {
      microscopes.recognise(opened.microscope);
    }
    kept_ = {carries ? recipeAfter({.source = opened.source}, base) : Recipe(), last_.name,
             sameMicroscope};
  } else if (opened.recipe) {
    kept_ = {};
  }
}

void Session::adopt(const Opened& opened) {
  const QScopedValueRollback together(propagating_, true);
  takeRecipe(opened);
  inputs.forgetPsfs();
  if (!opened.source) {
    return;
  }
  const StackInfo& info = opened.source->info();
  path_ = opened.path;
  afterAuto_.reset();
  shown_ = {};
  pinWanted_ = false;
  recipe.forgetHistory();
  file_ = opened.source;
  grid_ = info;
  steps.update(file_, recipe.value(), devices.current());
  position.reset(info);
  firstCrosshair_ = position.crosshair();
  box.reset(info.extent);
  preview.update({}, true);
  sweep.stop();
  result.clear();
  quality.clear();
  contrast.reset(info);
  comparison.unpinAll();
  for (ProjectedPicture* each : {&rawProjection, &resultProjection, &pinProjection}) {
    each->follow({}, {});
  }
  player.setPlaying(false);
  lacksRaw_ = opened.lacksRaw;
  if (opened.result) {
    result.reopen(opened.resultPath, opened.result, recipe.value());
    comparison.setMode(ViewMode::SideBySide);
  } else if (lacksRaw_) {
    comparison.setMode(ViewMode::Result);
  }
}

const StackInfo& Session::stack() const {
  static const StackInfo kNone{.extent = {1, 1, 1}};
  return hasStack() ? file_->info() : kNone;
}

void Session::setLive(bool live) {
  live_ = live;
  propagate();
}

void Session::pin() {
  pinWanted_ = canPin();
  propagate();
}

void Session::startSweep(const SweepAxis& across, const SweepAxis& down) {
  const auto vary = [this](const ChannelEdits::Change& change) { return channels.after(change); };
  if (const std::vector<PreviewJob> jobs = preview.jobs(); !jobs.empty()) {
    sweep.start(jobs, vary, position.crosshair(), across, down, preview.release());
  }
}

bool Session::lacksPsf() const {
  return deconvolves() && !hasPsf(recipe.value(), stack());
}

bool Session::canSolve() const {
  return devices.current() && steps.current() && (!deconvolves() || !inputs.psfs().empty());
}

bool Session::canDeconvolve() const {
  return canSolve() && !lacksRaw() && !result.busy() && !quality.busy() && !opening() &&
         !automatic.refused();
}

bool Session::hasSeveralGpus() const {
  const auto isGpu = [](const auto& backend) { return backend && backend->id() != "cpu"; };
  return isGpu(devices.current()) && std::ranges::count_if(devices.all().backends, isGpu) > 1;
}

Placement Session::placement() const {
  const std::string device = devices.current() ? devices.current()->id() : "auto";
  return {plan.allGpus() && hasSeveralGpus() ? "cuda" : device, plan.memoryLimit()};
}

bool Session::resultIsCurrent() const {
  return result.exists() && steps.current() && result.recipe() == recipe.value() &&
         result.wasMadeWith(inputs.psfs());
}

void Session::deconvolve(const std::optional<std::filesystem::path>& file) {
  if (canDeconvolve() && isChoosing()) {
    afterAuto_ = std::make_optional(file);
    propagate();
  } else if (canDeconvolve()) {
    result.start({file_, recipe.value(), placement(), file, inputs.psfs(), steps.current(), path_},
                 preview.release());
  }
}

void Session::cancel() {
  afterAuto_.reset();
  result.cancel();
  quality.cancel();
  fit.cancel();
  automatic.cancel();
}

// Each step depends only on those before it, so one pass settles everything.
void Session::propagate() {
  if (propagating_) {
    return;
  }
  const QScopedValueRollback once(propagating_, true);
  steps.update(file_, recipe.value(), devices.current());
  const StackInfo& solved = hasStack() ? steps.latest()->solverInfo() : stack();
  recipe.follow(solved);
  channels.update(solved);
  followSteps();
  const std::vector<Frame> frames = position.visibleFrames();
  readFrames(frames);
  const bool solverSeesRaw = hasStack() && steps.latest()->solverSource() == raw.source();
  inputs.update(file_, steps.latest().get(), solverSeesRaw ? raw : prepared, frames, recipe.value(),
                channels.all());
  box.update(canSolve() ? mapped(frames, [this](Frame frame) { return bareJob(frame); })
                        : std::vector<PreviewJob>());
  updateAuto();
  updatePreview();
  automatic.score(studyWith(recipe.value()), position.frame().channel,
                  preview.busy() || result.busy() || fit.busy());
  updatePlan();
  // A look at a result, or an empty window, must not change what the queue has made up to date.
  const bool keepsOwn = !queue.batch().inputs.empty() && (isReviewing() || !hasStack());
  if (keepsOwn) {
    queue.keepRecipe(microscopes);
  } else {
    queue.follow(forOtherStacks(recipe.asked(), solved), microscopes);
  }
  queue.setPlacement(placement());
  updateShown();
  updateProjections();
  updateContrast();
  player.update(shownStack().timePoints, isTimePointOnShow());
  if (!announcement_.isActive()) {
    announcement_.start();
  }
}

void Session::followSteps() {
  if (!hasStack()) {
    return;
  }
  const Pipeline& pipeline = *steps.latest();
  const bool needsOwnFrames = !std::ranges::all_of(channels.all(), &ChannelSettings::isLeftAlone) &&
                              pipeline.solverSource() != pipeline.rawSource();
  raw.setSource(pipeline.rawSource(), plan.memoryLimit());
  prepared.setSource(needsOwnFrames ? pipeline.solverSource() : nullptr, plan.memoryLimit());

  const StackInfo& grid = pipeline.output();
  if (grid.extent != grid_.extent || grid.channels != grid_.channels ||
      grid.timePoints != grid_.timePoints) {
    grid_ = grid;
    shown_ = {};
    pinWanted_ = false;
    position.reshape(grid);
    firstCrosshair_ = firstCrosshair_ ? std::optional(position.crosshair()) : std::nullopt;
    box.reset(grid.extent);
    comparison.unpinAll();
    emit reshaped();
  }
}

void Session::readFrames(const std::vector<Frame>& frames) {
  raw.want(frames, position.crosshair().z);
  findFocus();
  // Nobody looks at these, and a preview of a frame that is not held reads its own part.
  if (!prepared.browses()) {
    prepared.want(frames, 0);
  }
  // An earlier result may have other frames than the steps give now.
  if (resultIsCurrent()) {
    result.frames().want(frames, position.crosshair().z);
  }
}

// The middle plane of a stack is often empty, which would make a black first picture.
void Session::findFocus() {
  if (raw.ready() && std::exchange(firstCrosshair_, {}) == position.crosshair() &&
      box.automatic()) {
    Index3 at = position.crosshair();
    at.z = mostTellingPlane(*findPatch(raw.picture(), position.frame()), at.z);
    position.setCrosshair(at);
  }
}

PreviewJob Session::bareJob(Frame frame) const {
  const ChannelSettings& own = channels.all().at(frame.channel);
  return {devices.current(),
          {{}, steps.current(), frame},
          {.blur = own.deconvolves() ? inputs.psfs().at(frame.channel) : nullptr, .settings = own}};
}

std::optional<Study> Session::studyWith(const Recipe& settings) const {
  if (!canSolve() || inputs.loadingPsfs() || inputs.psfs().empty()) {
    return std::nullopt;
  }
  return Study{.source = file_,
               .recipe = settings,
               .psfs = inputs.psfs(),
               .backend = devices.current(),
               .memoryLimit = plan.memoryLimit(),
               .pipeline = steps.current()};
}

void Session::updateAuto() {
  const Recipe before = recipe.asked();
  fit.update(studyWith(before));
  if (recipe.asked() != before) {
    // The PSFs are about to change, and that change was not heard.
    QTimer::singleShot(0, this, &Session::propagate);
    return;
  }
  automatic.update(fit.busy() ? std::nullopt : studyWith(recipe.asked()));
  if (afterAuto_ && !isChoosing() && !inputs.loadingPsfs()) {
    const std::optional<std::filesystem::path> file = *afterAuto_;
    afterAuto_.reset();
    deconvolve(file);
  }
}

void Session::updatePreview() {
  const std::vector<Frame> frames = position.visibleFrames();
  const bool residual = comparison.mode() == ViewMode::Residual;
  std::map<std::int64_t, Previews::Wanted> wanted;
  for (const Frame frame : frames) {
    const ChannelSettings& own = channels.all().at(frame.channel);
    auto& [job, goal] = wanted[frame.channel];
    goal = {own.isLeftAlone() ? 1 : own.iterations, position.crosshair(), residual, pinWanted_,
            static_cast<int>(frames.size())};
    const std::optional<Levels> levels = own.isLeftAlone() ? Levels() : inputs.levels(frame);
    if (canSolve() && box.box() && levels) {
      job = bareJob(frame);
      job->region.box = *box.box();
      job->problem.voxels = own.isLeftAlone() ? nullptr : inputs.voxels(frame);
      job->problem.levels = *levels;
    }
  }
  const bool needed = pinWanted_ || (live_ && (residual || !resultIsCurrent()));
  const bool deviceTaken = result.activity() == ResultModel::Activity::Solving ||
                           !sweep.cells().empty() || quality.busy();
  preview.update(wanted, deviceTaken || !needed);
  if (pinWanted_ && preview.complete()) {
    pinWanted_ = false;
    Picture picture;
    for (const Frame frame : frames) {
      picture.push_back(preview.of(frame.channel).current()->estimate.front());
    }
    comparison.pin(recipe.value(), picture);
  }
}

void Session::updatePlan() {
  // A running job has taken the memory that another plan would count on.
  if (result.busy()) {
    return;
  }
  const Placement where = placement();
  if (canSolve()) {
    plan.update(
        {{file_, recipe.value(), where.device, where.memoryLimit, inputs.psfs(), steps.current()}});
  } else {
    plan.update({});
  }
}

void Session::updateShown() {
  Shown live{.channel = position.frame().channel};
  for (const Frame frame : position.visibleFrames()) {
    const Preview& own = preview.of(frame.channel);
    const Snapshot* snapshot = own.current();
    if (snapshot == nullptr) {
      std::ranges::copy_if(shown_.picture, std::back_inserter(live.picture),
                           [&](const Patch& patch) { return patch.frame == frame; });
      live.outOfDate = true;
      continue;
    }
    std::ranges::copy(snapshot->estimate, std::back_inserter(live.picture));
    std::ranges::copy(snapshot->residual, std::back_inserter(live.residual));
    if (live.kind == Shown::Kind::Nothing ||
        (preview.of(live.channel).complete() && (!own.complete() || frame == position.frame()))) {
      live.kind = snapshot->halo == Halo::Full ? Shown::Kind::Preview : Shown::Kind::Rough;
      live.channel = frame.channel;
      live.iteration = snapshot->iteration;
    }
  }
  if (resultIsCurrent() && findPatch(result.frames().picture(), position.frame()) != nullptr) {
    if (shown_.kind != Shown::Kind::Final) {
      contrast.expectNewResult();  // The box may have been a dim part of it.
    }
    shown_ = {Shown::Kind::Final,           position.frame().channel,
              channels.chosen().iterations, false,
              result.frames().picture(),    preview.complete() ? live.residual : Picture()};
  } else if (live.kind != Shown::Kind::Nothing) {
    shown_ = live;
  } else if (!canSolve() && !inputs.loadingPsfs() && !steps.progress()) {
    shown_ = {};
  } else {
    shown_.outOfDate = true;
  }
}

void Session::updateProjections() {
  const std::vector<Frame> frames =
      comparison.projects() ? position.visibleFrames() : std::vector<Frame>();
  const std::optional<std::size_t> pinned = comparison.reference();
  rawProjection.follow(raw.picture(), frames);
  resultProjection.follow(shown_.picture, frames);
  pinProjection.follow(pinned ? comparison.candidates()[*pinned].picture : Picture(), frames);
}

bool Session::isTimePointOnShow() const {
  const bool hasResult = resultIsCurrent() ? result.frames().ready()
                                           : !live_ || !canSolve() || result.busy() ||
                                                 preview.complete() || !preview.problem().isEmpty();
  return raw.ready() && rawProjection.isCurrent() &&
         (comparison.mode() == ViewMode::Raw || (hasResult && resultProjection.isCurrent()));
}

void Session::updateContrast() {
  if (!canSolve() && shown_.kind != Shown::Kind::Final) {
    contrast.expectNewResult();
  }
  // The other methods keep the raw data's background and brightness.
  if (std::exchange(deconvolved_, deconvolves()) != deconvolves()) {
    contrast.setSameScale(!deconvolves());
  }
  const bool settled =
      shown_.kind == Shown::Kind::Final ? result.frames().ready() : preview.complete();
  for (const Frame frame : position.visibleFrames()) {
    const bool subtracts = channels.all().at(frame.channel).deconvolves();
    if (const auto levels = inputs.levels(frame); levels || !subtracts) {
      contrast.setBackground(frame.channel, subtracts ? levels->background : 0,
                             !subtracts && deconvolves());
    }
    if (const Patch* patch = findPatch(raw.picture(), frame)) {
      contrast.follow(Side::Raw, *patch, patch->unread.empty());
    }
    if (const Patch* patch = findPatch(shown_.picture, frame); patch && !shown_.outOfDate) {
      contrast.follow(Side::Result, *patch, settled);
    }
  }
}

void observe(const Session& session, const QObject* observer,
             const std::function<void()>& refresh) {
  QObject::connect(&session, &Model::changed, observer, refresh);
  refresh();
}

}  // namespace limpid::ui
