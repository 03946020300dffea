#include "ui/preview/preview.h"

#include <utility>

#include "core/base/errors.h"

namespace limpid::ui {
namespace {

/// A rough pass pays when exact iterations are slow, several are due, and it is much quicker.
bool wantsRoughPass(const PreviewJob& job, int iterationsDue) {
  constexpr double kSlowSeconds = 0.15;
  const double exact = job.costs.secondsPerIteration(*job.recipe.region, Halo::Full);
  return exact > kSlowSeconds && iterationsDue > 2 &&
         job.costs.secondsPerIteration(*job.recipe.region, Halo::None) < exact / 2;
}

/// Whole regions let the crosshair move while scrubbing, but a GPU iterates faster than it copies.
bool keepsEveryRegion(const PreviewJob& job, const PreviewGoal& goal, Halo halo) {
  constexpr double kSecondsPerKeptVoxel = 1e-8;
  const Box& region = *job.recipe.region;
  const std::int64_t voxels = voxelCount(region.extent) * std::ssize(job.frames);
  return voxels * kSecondsPerKeptVoxel < job.costs.secondsPerIteration(region, halo) &&
         2 * voxels * sampleBytes(SampleType::Float32) * goal.iteration <
             PreviewHistory::kMostBytes;
}

}  // namespace

Preview::Preview() {
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, [this](const QString& why) { assign(problem_, why); });
}

void Preview::update(const std::optional<PreviewJob>& job, const PreviewGoal& goal, bool paused) {
  goal_ = goal;
  if (job != job_) {
    stop();
    job_ = job;
    history_ = std::make_shared<PreviewHistory>();
    reached_ = 0;
    problem_.clear();
  }
  if (!job_ || paused) {
    stop();
  } else if (complete()) {
    // Work on the same iteration is left to fetch the whole region.
    if (asked_ && asked_->iteration != goal.iteration) {
      stop();
    }
  } else if (asked_ != goal && problem_.isEmpty()) {
    start();
  }
}

void Preview::stop() {
  if (std::exchange(asked_, std::nullopt)) {
    worker_.abandon();
  }
}

void Preview::start() {
  asked_ = goal_;
  worker_.start([this, job = *job_, goal = goal_,
                 history = std::weak_ptr(history_)](const Worker::Task& task) {
    const auto report = [&](Snapshot snapshot) {
      task.sendAlways([this, history, snapshot = std::move(snapshot)] {
        if (!history.expired()) {
          history_->add(snapshot);
          reached_ = snapshot.halo == Halo::Full ? snapshot.iteration : reached_;
          emit changed();
        }
      });
    };
    try {
      solve(job, goal, task.stop(), report);
    } catch (const Error&) {
      releaseSolvers();
      throw;
    }
  });
}

void Preview::solve(const PreviewJob& job, const PreviewGoal& goal, const std::stop_token& stop,
                    const Report& report) {
  const auto run = [&](PreviewSolver& solver, Halo halo) {
    const bool whole = keepsEveryRegion(job, goal, halo);
    // An iteration that has been paid for is kept, even if the work is being stopped.
    solver.advance(job, goal.iteration, stop,
                   [&] { report(whole ? solver.wholeRegion({}) : solver.slices(goal.crosshair)); });
    if (!whole || goal.residual) {
      Snapshot last = solver.wholeRegion(stop);
      last.residual = goal.residual ? solver.residual(stop) : Picture();
      report(std::move(last));
    }
  };
  if (wantsRoughPass(job, exact_.distanceTo(job, goal.iteration))) {
    run(rough_, Halo::None);
  }
  run(exact_, Halo::Full);
}

std::shared_future<void> Preview::release() {
  asked_.reset();
  problem_.clear();
  // If newer work replaces this, the promise is broken, which also ends the wait.
  const auto done = std::make_shared<std::promise<void>>();
  worker_.start([this, done](const Worker::Task&) {
    releaseSolvers();
    done->set_value();
  });
  return done->get_future();
}

void Preview::releaseSolvers() {
  rough_.release();
  exact_.release();
}

}  // namespace limpid::ui
