#include "ui/preview/frame_solver.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"

namespace limpid::ui {

void FrameSolver::start(std::shared_ptr<const Pipeline> pipeline, Frame frame,
                        const FrameInput& input, const Recipe& recipe, Halo halo) {
  pipeline_ = std::move(pipeline);
  frame_ = frame;
  data_ = input.voxels;
  solves_ = recipe.method != Method::None;
  if (solves_) {
    const Recipe alone = pipeline_ ? pipeline_->solverRecipe(recipe, frame) : recipe;
    region_ = regionFor(alone, data_->extent());
    solver_.start(input, alone, halo);
  }
}

Volume FrameSolver::estimate(const Box& box, const std::stop_token& stop) {
  if (!solves_) {
    return pipeline_->withoutSolve(frame_, box, stop);
  }
  const auto fetch = [&](const Box& part) {
    Volume voxels = fetchInSlabs(part, stop);
    if (pipeline_) {
      pipeline_->clearPadding(voxels, part.origin, *data_);
    }
    return voxels;
  };
  const auto solved = [&](const Box& part) { return fromRegion(part, fetch); };
  return pipeline_ ? pipeline_->finish(frame_, box, solved, stop) : solved(box);
}

Volume FrameSolver::residual(const Box& box, const std::stop_token& stop) {
  if (!solves_) {
    Volume removed = toFloat(readVolume(*pipeline_->rawSource(), frame_, box, stop));
    const Volume result = estimate(box, stop);
    std::ranges::transform(removed.voxels(), result.voxels(), removed.voxels().begin(),
                           std::minus());
    return removed;
  }
  const auto fetch = [&](const Box& part) { return solver_.residual(part); };
  const auto solved = [&](const Box& part) { return fromRegion(part, fetch); };
  return pipeline_ ? pipeline_->place(frame_, box, solved, stop) : solved(box);
}

// For a slice that is all padding, a step asks for voxels that it does not use and that may lie
// outside the region.
Volume FrameSolver::fromRegion(const Box& box, const Pipeline::Solved& fetch) const {
  if (region_.contains(box)) {
    return fetch(box);
  }
  Volume voxels(box.extent);
  std::ranges::fill(voxels.voxels(), 0.0F);
  if (const Box known = intersection(box, region_); !known.empty()) {
    paste(fetch(known), voxels, known.origin - box.origin);
  }
  return voxels;
}

// So that a newer preview does not wait for all of a large region.
Volume FrameSolver::fetchInSlabs(const Box& box, const std::stop_token& stop) {
  constexpr std::int64_t kSlabVoxels = 1 << 20;
  const std::int64_t planes = kSlabVoxels / (box.extent.x * box.extent.y) + 1;
  if (planes >= box.extent.z) {
    return solver_.estimate(box);
  }
  Volume whole(box.extent);
  for (Box slab{box.origin, {box.extent.x, box.extent.y, planes}}; slab.origin.z < box.end().z;
       slab.origin.z += planes) {
    throwIfCancelled(stop);
    paste(solver_.estimate(intersection(slab, box)), whole, slab.origin - box.origin);
  }
  return whole;
}

}  // namespace limpid::ui
