#include "ui/preview/preview_solver.h"

#include <algorithm>

#include "core/base/errors.h"
#include "ui/work/disposal.h"

namespace limpid::ui {

bool PreviewJob::operator==(const PreviewJob& other) const {
  const auto same = [](const FrameInput& a, const FrameInput& b) {
    return a.voxels == b.voxels && a.levels == b.levels && a.psf == b.psf;
  };
  Recipe comparable = recipe;
  comparable.iterations = other.recipe.iterations;
  return costs == other.costs && frames == other.frames && comparable == other.recipe &&
         std::ranges::equal(inputs, other.inputs, same);
}

bool Snapshot::hasSlicesThrough(Index3 crosshair) const {
  return hasWholeRegion() || std::ranges::all_of(estimate, [&](const Patch& slice) {
           return slice.box().contains(crosshair);
         });
}

bool PreviewSolver::isOnTheWay(const PreviewJob& job, int iteration) const {
  return job_ == job && iteration_ <= iteration;
}

int PreviewSolver::distanceTo(const PreviewJob& job, int iteration) const {
  return iteration - (isOnTheWay(job, iteration) ? iteration_ : 0);
}

void PreviewSolver::advance(const PreviewJob& job, int iteration, const std::stop_token& stop,
                            const std::function<void()>& reached) {
  throwIfCancelled(stop);
  if (!isOnTheWay(job, iteration)) {
    restart(job, stop);
  }
  if (iteration_ == iteration) {
    reached();
  }
  while (iteration_ < iteration) {
    throwIfCancelled(stop);
    std::ranges::transform(solvers_, misfits_.begin(), &FrameSolver::iterate);
    ++iteration_;
    reached();
  }
}

void PreviewSolver::restart(const PreviewJob& job, const std::stop_token& stop) {
  if (!job_ || job_->costs.backend != job.costs.backend) {
    release();
  }
  job_.reset();
  solvers_.resize(job.inputs.size());
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    if (!solvers_[i]) {
      solvers_[i] = std::make_unique<FrameSolver>(job.costs.backend);
    }
    solvers_[i]->start(job.costs.pipeline, job.frames[i], job.inputs[i], job.recipe, halo_, stop);
  }
  misfits_.resize(solvers_.size());
  iteration_ = 0;
  job_ = job;
}

Snapshot PreviewSolver::slices(Index3 crosshair) {
  Snapshot snapshot{.iteration = iteration_, .halo = halo_, .misfits = misfits_};
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    for (const int axis : kAxes) {
      const Box slice = sliceOf(*job_->recipe.region, axis, crosshair[axis]);
      snapshot.estimate.push_back(
          {job_->frames[i], slice.origin, shareLarge(solvers_[i]->estimate(slice, {}))});
    }
  }
  return snapshot;
}

Snapshot PreviewSolver::wholeRegion(const std::stop_token& stop) {
  const Box& region = *job_->recipe.region;
  Snapshot snapshot{.iteration = iteration_, .halo = halo_, .misfits = misfits_};
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    snapshot.estimate.push_back(summarisedPatch(
        job_->frames[i], region.origin, shareLarge(solvers_[i]->estimate(region, stop)), stop));
  }
  return snapshot;
}

Picture PreviewSolver::residual(const std::stop_token& stop) {
  const Box& region = *job_->recipe.region;
  Picture picture;
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    throwIfCancelled(stop);
    picture.push_back(summarisedPatch(job_->frames[i], region.origin,
                                      shareLarge(solvers_[i]->residual(region, stop)), stop));
  }
  return picture;
}

void PreviewSolver::release() {
  job_.reset();
  solvers_.clear();
}

}  // namespace limpid::ui
