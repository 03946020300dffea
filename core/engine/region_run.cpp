#include "core/engine/region_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/camera/flicker.h"
#include "core/solve/denoiser.h"
#include "core/solve/denoising_sample.h"

namespace limpid {

Box windowFor(const Region& region, const Method& method) {
  const Box needed = region.pipeline->solverBox(region.frame, region.box);
  return region.halo == Halo::Full ? method.window(needed, region.pipeline->solverInfo().extent)
                                   : needed;
}

void requireRoom(const Backend& backend, std::int64_t bytes, std::int64_t freeBytes,
                 std::optional<std::int64_t> memoryLimit) {
  const bool limited = memoryLimit && *memoryLimit < freeBytes;
  if (const std::int64_t room = limited ? *memoryLimit : freeBytes; bytes > room) {
    throw OutOfMemory(fmt::format(
        "This needs {} of memory on {} ({}), and {} is {}. Work on a smaller region, or use {}.",
        formatBytes(bytes), backend.id(), backend.name(), formatBytes(room),
        limited ? "allowed" : "free", backend.id() == "cpu" ? "a smaller PSF" : "the CPU"));
  }
}

void RegionRun::start(const Region& region, SolveProblem problem, const std::stop_token& stop) {
  // Held aside until it is ready, so that a failure leaves nothing half prepared.
  Method::Earlier earlier{std::move(solver_)};
  region_ = region;
  method_ = methodFor(problem.settings, problem.blur);
  pacer_.reset();
  iteration_ = 0;
  if (!method_) {
    part_ = {};
    problem_ = {};
    return;
  }
  const Index3 frame =
      region.pipeline ? region.pipeline->solverInfo().extent : problem.voxels->extent();
  Box solved = wholeBox(frame);
  if (!problem.voxels) {
    readPart(problem, stop);
    solved = part_.box;
  } else if (region.halo == Halo::Included) {
    solved = {problem.origin, problem.voxels->extent()};
  } else if (region.halo == Halo::None || !method_->needsPacing()) {
    solved = region.pipeline ? windowFor(region, *method_) : method_->window(region.box, frame);
  }
  part_ = part_.voxels == problem.voxels ? part_ : Part();
  heldOrigin_ = part_.voxels || region.halo == Halo::Included ? solved.origin : Index3();

  const std::int64_t freeBytes = backend_->freeBytes() + (earlier.solver ? solverBytes_ : 0);
  SolveShape shape{solved.extent,          solved == wholeBox(frame),
                   problem.voxels->type(), problem.levels.changesVoxels(),
                   problem.levels.masked,  aim_};
  if (method_->cost(*backend_, shape).deviceBytes >
      std::min(freeBytes, memoryLimit_.value_or(freeBytes))) {
    shape.aim = Aim::Memory;
  }
  solverBytes_ = method_->cost(*backend_, shape).deviceBytes;
  requireRoom(*backend_, solverBytes_, freeBytes, memoryLimit_);

  if (problem.settings.method != problem_.settings.method ||
      problem.settings.solver.backProjector != problem_.settings.solver.backProjector) {
    earlier.solver.reset();
  }
  earlier.hasBlur = sameBlur(problem.blur.get(), problem_.blur.get());
  earlier.hasCounts = solved == solved_ && problem.hasCountsOf(problem_);
  problem_ = std::move(problem);
  problem_.firstPlane += heldOrigin_.z;
  solved_ = solved;
  solver_ = method_->start(*backend_, problem_, {solved.origin - heldOrigin_, solved.extent}, shape,
                           std::move(earlier));
}

void RegionRun::readPart(SolveProblem& problem, const std::stop_token& stop) {
  constexpr Index3 kPacingSample{160, 160, 80};
  const std::shared_ptr<const Source>& source =
      region_.pipeline->recording(Coverage::Sample).source;
  const Box box = windowFor(region_, *method_);
  if (source != part_.source || region_.frame != part_.frame || box != part_.box) {
    part_ = {};
    part_ = {source, region_.frame, box,
             std::make_shared<Volume>(readWrapped(*source, region_.frame, box, stop))};
  }
  const CameraSwitches& switches = problem.settings.camera.switches;
  const bool widefield = problem.blur && isWidefield(problem.blur->kernel);
  if (const std::tuple with(problem.levels, switches, widefield); with != part_.measuredWith) {
    part_.levels = levelsOfPart(*part_.voxels, problem.levels, switches, widefield, stop);
    part_.measuredWith = with;
  }
  if (method_->needsPacing()) {
    pacer_ = std::make_unique<RegionRun>(backend_);
    pacer_->start(denoisingSample(*source, region_.frame, problem.levels, problem.settings,
                                  kPacingSample, stop));
  }
  problem.voxels = part_.voxels;
  problem.levels = part_.levels;
}

void RegionRun::dropData() {
  region_ = {};
  problem_.voxels.reset();
  if (!problem_.settings.deconvolves()) {
    solver_.reset();
  }
}

void RegionRun::iterate() {
  if (pacer_) {
    pacer_->iterate();
    dynamic_cast<Denoiser&>(*solver_).follow(pacer_->denoisingRates());
  }
  ++iteration_;
  if (method_) {
    solver_->iterate();
  }
}

void RegionRun::iterateTo(int iteration, const Observer& observer) {
  while (iteration_ < iteration) {
    throwIfCancelled(observer.stop);
    iterate();
    observer.progress(static_cast<double>(iteration_) / iteration);
  }
}

const std::vector<float>& RegionRun::denoisingRates() const {
  return dynamic_cast<const Denoiser&>(*solver_).rates();
}

Volume RegionRun::estimate(const Box& box) {
  Volume part(box.extent);
  estimate(box.origin, part);
  return part;
}

void RegionRun::estimate(Index3 origin, Volume& part) {
  const Index3 within = withinSolved({origin, part.extent()});
  solver_->estimate(within, part);
  zeroFill(part, origin - heldOrigin_, *problem_.voxels, problem_.origin, problem_.levels);
}

Volume RegionRun::blurredEstimate(const Box& box) {
  const Index3 within = withinSolved(box);
  Volume part(box.extent);
  solver_->blurredEstimate(within, part);
  return part;
}

Volume RegionRun::residual(const Box& box) {
  Volume part = blurredEstimate(box);
  const Levels& levels = problem_.levels;
  const Index3 held = box.origin - heldOrigin_;
  const Volume data = measuredCounts(crop(*problem_.voxels, {held, box.extent}),
                                     problem_.origin + held, levels, method_->gaps());
  const auto background = static_cast<float>(levels.background);
  const auto ceiling = static_cast<float>(levels.ceiling.value_or(marks::kSaturated));
  std::ranges::transform(data.voxels(), part.voxels(), part.voxels().begin(),
                         [&](float counts, float blurred) {
                           const bool measured = counts > marks::kFill && counts < ceiling;
                           return measured ? counts - background - blurred : 0;
                         });
  return part;
}

Volume RegionRun::finished(const Box& box, const std::stop_token& stop) {
  if (!method_) {
    return region_.pipeline->withoutSolve(region_.frame, box, stop);
  }
  // In slabs, so that newer work does not wait for all of a large region.
  const auto fetch = [&](const Box& part) {
    constexpr std::int64_t kSlabVoxels = 1 << 20;
    const std::int64_t planes = kSlabVoxels / (part.extent.x * part.extent.y) + 1;
    if (planes >= part.extent.z) {
      return estimate(part);
    }
    Volume whole(part.extent);
    for (Box slab{part.origin, {part.extent.x, part.extent.y, planes}};
         slab.origin.z < part.end().z; slab.origin.z += planes) {
      throwIfCancelled(stop);
      paste(estimate(intersection(slab, part)), whole, slab.origin - part.origin);
    }
    return whole;
  };
  return region_.pipeline->finish(
      region_.frame, box, [&](const Box& part) { return fromSolved(part, fetch); }, stop);
}

Volume RegionRun::finishedResidual(const Box& box, const std::stop_token& stop) {
  if (!method_) {
    Volume removed = toFloat(readVolume(*region_.pipeline->rawSource(), region_.frame, box, stop));
    const Volume result = finished(box, stop);
    std::ranges::transform(removed.voxels(), result.voxels(), removed.voxels().begin(),
                           std::minus());
    zeroUnmeasured(removed);
    return removed;
  }
  const auto fetch = [&](const Box& part) { return residual(part); };
  return region_.pipeline->place(
      region_.frame, box, [&](const Box& part) { return fromSolved(part, fetch); }, stop);
}

// For a slice that is all padding, a step asks for voxels that it does not use and that may lie
// outside the region.
Volume RegionRun::fromSolved(const Box& box, const Pipeline::Solved& fetch) const {
  const Box known = intersection(box, region_.pipeline->solverBox(region_.frame, region_.box));
  if (known == box) {
    return fetch(box);
  }
  Volume voxels(box.extent);
  std::ranges::fill(voxels.voxels(), 0.0F);
  if (!known.empty()) {
    paste(fetch(known), voxels, known.origin - box.origin);
  }
  return voxels;
}

Index3 RegionRun::withinSolved(const Box& box) const {
  if (!solver_ || !solved_.contains(box)) {
    throw std::logic_error("Voxels that were not solved were asked for.");
  }
  return box.origin - solved_.origin;
}

}  // namespace limpid
