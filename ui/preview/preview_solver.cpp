#include "ui/preview/preview_solver.h"

#include <algorithm>

#include "core/base/errors.h"
#include "ui/work/disposal.h"

namespace limpid::ui {
namespace {

/// In slabs, so that a newer preview does not wait for all of a large region.
Volume fetch(RegionSolver& solver, const Box& region, const std::stop_token& stop) {
  constexpr std::int64_t kSlabVoxels = 1 << 20;
  const std::int64_t planes = kSlabVoxels / (region.extent.x * region.extent.y) + 1;
  if (planes >= region.extent.z) {
    return solver.estimate(region);
  }
  Volume whole(region.extent);
  for (Box slab{region.origin, {region.extent.x, region.extent.y, planes}};
       slab.origin.z < region.end().z; slab.origin.z += planes) {
    throwIfCancelled(stop);
    paste(solver.estimate(intersection(slab, region)), whole, slab.origin - region.origin);
  }
  return whole;
}

}  // namespace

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
    restart(job);
  }
  if (iteration_ == iteration) {
    reached();
  }
  while (iteration_ < iteration) {
    throwIfCancelled(stop);
    std::ranges::transform(solvers_, misfits_.begin(), &RegionSolver::iterate);
    ++iteration_;
    reached();
  }
}

void PreviewSolver::restart(const PreviewJob& job) {
  if (!job_ || job_->costs.backend != job.costs.backend) {
    release();
  }
  job_.reset();
  solvers_.resize(job.inputs.size());
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    if (!solvers_[i]) {
      solvers_[i] = std::make_unique<RegionSolver>(job.costs.backend);
    }
    solvers_[i]->start(job.inputs[i], job.recipe, halo_);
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
          {job_->frames[i], slice.origin, shareLarge(solvers_[i]->estimate(slice))});
    }
  }
  return snapshot;
}

Snapshot PreviewSolver::wholeRegion(const std::stop_token& stop) {
  const Box& region = *job_->recipe.region;
  Snapshot snapshot{.iteration = iteration_, .halo = halo_, .misfits = misfits_};
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    snapshot.estimate.push_back(summarisedPatch(
        job_->frames[i], region.origin, shareLarge(fetch(*solvers_[i], region, stop)), stop));
  }
  return snapshot;
}

Picture PreviewSolver::residual(const std::stop_token& stop) {
  const Box& region = *job_->recipe.region;
  Picture picture;
  for (std::size_t i = 0; i < solvers_.size(); ++i) {
    throwIfCancelled(stop);
    picture.push_back(summarisedPatch(job_->frames[i], region.origin,
                                      shareLarge(solvers_[i]->residual(region)), stop));
  }
  return picture;
}

void PreviewSolver::release() {
  job_.reset();
  solvers_.clear();
}

}  // namespace limpid::ui
