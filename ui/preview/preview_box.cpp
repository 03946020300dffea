#include "ui/preview/preview_box.h"

#include <algorithm>

namespace limpid::ui {
namespace {

constexpr double kInteractiveSeconds = 0.1;
constexpr std::int64_t kMostVoxels = std::int64_t{1} << 26;
constexpr std::int64_t kBytesPerSolvedVoxel = 64;
constexpr Index3 kSmallestUseful{64, 64, 32};

Box fitInto(Index3 frameExtent, Box box) {
  for (const int axis : kAxes) {
    box.extent[axis] = std::clamp<std::int64_t>(box.extent[axis], 1, frameExtent[axis]);
    box.origin[axis] =
        std::clamp<std::int64_t>(box.origin[axis], 0, frameExtent[axis] - box.extent[axis]);
  }
  return box;
}

Box centredOn(Index3 centre, Index3 extent, Index3 frameExtent) {
  return fitInto(frameExtent, {centre - Index3{extent.x / 2, extent.y / 2, extent.z / 2}, extent});
}

/// Shortens the longest sides by a tenth; depth counts double, as its voxels are usually longer.
Index3 shrink(Index3 extent) {
  const std::int64_t side = std::max({extent.x, extent.y, 2 * extent.z}) * 9 / 10;
  const Index3 limit{side, side, side / 2};
  for (const int axis : kAxes) {
    extent[axis] = std::min(extent[axis], std::max(limit[axis], kSmallestUseful[axis]));
  }
  return extent;
}

}  // namespace

Index3 PreviewCosts::solvedExtent(const Box& region, Halo halo) const {
  const Box needed = pipeline->solverBox({}, region);
  const Index3 whole = pipeline->solverSource()->info().extent;
  return denoises && halo == Halo::Full
             ? whole
             : solvedBox(needed, whole, psfExtent, boundary, halo).extent;
}

double PreviewCosts::secondsPerIteration(const Box& region, Halo halo) const {
  return channels * limpid::secondsPerIteration(*backend, solvedExtent(region, halo), psfExtent);
}

Index3 interactiveExtent(const PreviewCosts& costs) {
  const Index3 frame = costs.frameExtent;
  const std::int64_t room = costs.backend->freeBytes() / kBytesPerSolvedVoxel / costs.channels;
  const Halo halo = costs.denoises ? Halo::None : Halo::Full;
  for (Index3 extent = frame;; extent = shrink(extent)) {
    const Box region = centredOn({frame.x / 2, frame.y / 2, frame.z / 2}, extent, frame);
    const bool fits = voxelCount(extent) * costs.channels <= kMostVoxels &&
                      voxelCount(costs.solvedExtent(region, halo) + costs.psfExtent) <= room;
    if (shrink(extent) == extent ||
        (fits && costs.secondsPerIteration(region, halo) <= kInteractiveSeconds)) {
      return extent;
    }
  }
}

PreviewBox::PreviewBox(Position& position) : position_(position) {
  connect(&worker_, &Worker::failed, this, &Model::failed);
}

void PreviewBox::reset(Index3 frameExtent) {
  worker_.abandon();
  frameExtent_ = frameExtent;
  automatic_ = true;
  sizedFor_.reset();
  assign(box_, std::nullopt);
}

void PreviewBox::update(const std::optional<PreviewCosts>& costs) {
  if (automatic_ && costs && costs != sizedFor_) {
    sizedFor_ = costs;
    worker_.start([this, costs](const Worker::Task& task) {
      task.send([this, extent = interactiveExtent(*costs)] {
        if (!box_ || box_->extent != extent) {
          assign(box_, centredOn(position_.crosshair(), extent, frameExtent_));
        }
      });
    });
  }
  const Index3 crosshair = position_.crosshair();
  if (box_ && !box_->contains(crosshair)) {
    Box moved = centredOn(crosshair, box_->extent, frameExtent_);
    if (box_->contains(Index3{crosshair.x, crosshair.y, box_->origin.z})) {
      moved.origin = {box_->origin.x, box_->origin.y, moved.origin.z};  // Only the focus changed.
    }
    box_ = moved;
  }
}

void PreviewBox::setBox(const Box& box) {
  const Box fitted = fitInto(frameExtent_, box);
  if (!box_ || fitted.extent != box_->extent) {
    worker_.abandon();
    automatic_ = false;
  }
  box_ = fitted;
  position_.setCrosshair(nearestIn(fitted, position_.crosshair()));
  emit changed();
}

void PreviewBox::resize(Index3 extent) {
  setBox(centredOn(position_.crosshair(), extent, frameExtent_));
}

void PreviewBox::setAutomatic(bool automatic) {
  worker_.abandon();
  sizedFor_.reset();
  assign(automatic_, automatic);
}

}  // namespace limpid::ui
