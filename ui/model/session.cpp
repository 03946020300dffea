#include "ui/model/session.h"

#include <QScopedValueRollback>

namespace limpid::ui {

Session::Session(const std::string& deviceName) : devices(deviceName) {
  for (Model* model :
       std::initializer_list<Model*>{&recipe, &devices, &position, &raw, &inputs, &box, &preview,
                                     &sweep, &result, &contrast, &comparison, &quality}) {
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
    task.send([this, opened = openFiles(request, folder)] {
      adopt(opened);
      propagate();
      if (opened.source) {
        emit stackOpened();
      }
    });
  });
  propagate();
}

void Session::adopt(const Opened& opened) {
  const QScopedValueRollback together(propagating_, true);
  recipe.replace(recipeAfter(opened, recipe.value()));
  inputs.forgetPsfs();
  if (!opened.source) {
    return;
  }
  const StackInfo& info = opened.source->info();
  path_ = opened.path;
  shown_ = {};
  pinWanted_ = false;
  recipe.forgetHistory();
  raw.setSource(opened.source);
  position.reset(info);
  firstCrosshair_ = position.crosshair();
  box.reset(info.extent);
  preview.release();
  sweep.stop();
  result.clear();
  quality.clear();
  contrast.reset(info.channels);
  comparison.unpinAll();
}

const StackInfo& Session::stack() const {
  static const StackInfo kNone{.extent = {1, 1, 1}};
  return hasStack() ? raw.source()->info() : kNone;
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
  if (std::optional<PreviewJob> job = preview.job()) {
    job->recipe.iterations = recipe.value().iterations;
    sweep.start(*job, position.crosshair(), across, down, preview.release());
  }
}

bool Session::canDeconvolve() const {
  return devices.current() && !inputs.psfs().empty() && !result.busy() && !quality.busy() &&
         !opening();
}

bool Session::resultIsCurrent() const {
  return result.exists() && result.recipe() == recipe.value() && result.wasMadeWith(inputs.psfs());
}

void Session::deconvolve(const std::optional<std::filesystem::path>& file) {
  if (canDeconvolve()) {
    result.start(
        {raw.source(), recipe.value(), {.device = devices.current()->id()}, file, inputs.psfs()},
        preview.release());
  }
}

// Each step depends only on those before it, so one pass settles everything.
void Session::propagate() {
  if (propagating_) {
    return;
  }
  const QScopedValueRollback once(propagating_, true);
  const std::vector<Frame> frames = position.visibleFrames();
  raw.want(frames, position.crosshair().z);
  findFocus();
  result.frames().want(frames, position.crosshair().z);
  inputs.update(raw, frames, recipe.value());
  box.update(previewCosts());
  updatePreview();
  updateShown();
  updateContrast();
  if (!announcement_.isActive()) {
    announcement_.start();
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

std::optional<PreviewCosts> Session::previewCosts() const {
  if (!devices.current() || inputs.psfs().empty()) {
    return std::nullopt;
  }
  PreviewCosts costs{.backend = devices.current(),
                     .frameExtent = stack().extent,
                     .boundary = recipe.value().solver.boundary,
                     .channels = std::ssize(position.visibleFrames())};
  for (const auto& psf : inputs.psfs()) {
    for (const int axis : kAxes) {
      costs.psfExtent[axis] = std::max(costs.psfExtent[axis], psf->kernel.extent()[axis]);
    }
  }
  return costs;
}

void Session::updatePreview() {
  std::optional<PreviewJob> job;
  const auto costs = previewCosts();
  if (const auto ready = inputs.frameInputs(); costs && box.box() && !ready.empty()) {
    job = {*costs, position.visibleFrames(), ready, recipe.value()};
    job->recipe.region = box.box();
  }
  const PreviewGoal goal{.iteration = recipe.value().iterations,
                         .crosshair = position.crosshair(),
                         .residual = comparison.mode() == ViewMode::Residual,
                         .wholeRegion = pinWanted_};
  const bool needed = pinWanted_ || (live_ && (goal.residual || !resultIsCurrent()));
  const bool deviceTaken = result.activity() == ResultModel::Activity::Solving ||
                           !sweep.cells().empty() || quality.busy();
  preview.update(job, goal, deviceTaken || !needed);
  if (pinWanted_ && preview.complete()) {
    pinWanted_ = false;
    comparison.pin(recipe.value(), preview.current()->estimate);
  }
}

void Session::updateShown() {
  const Snapshot* snapshot = preview.current();
  const Picture residual = snapshot != nullptr ? snapshot->residual : Picture();
  if (resultIsCurrent() && findPatch(result.frames().picture(), position.frame()) != nullptr) {
    if (shown_.kind != Shown::Kind::Final) {
      contrast.expectNewResult();  // The box may have been a dim part of it.
    }
    shown_ = {Shown::Kind::Final, result.recipe().iterations, false, result.frames().picture(),
              preview.complete() ? residual : Picture()};
  } else if (snapshot != nullptr) {
    shown_ = {snapshot->halo == Halo::Full ? Shown::Kind::Preview : Shown::Kind::Rough,
              snapshot->iteration, false, snapshot->estimate, residual};
  } else if (inputs.psfs().empty() && !inputs.loadingPsfs()) {
    shown_ = {};
  } else {
    shown_.outOfDate = true;
  }
}

void Session::updateContrast() {
  if (inputs.psfs().empty()) {
    contrast.expectNewResult();
  }
  const bool settled =
      shown_.kind == Shown::Kind::Final ? result.frames().ready() : preview.complete();
  for (const Frame frame : position.visibleFrames()) {
    if (const auto levels = inputs.levels(frame)) {
      contrast.setBackground(frame.channel, levels->background);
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
