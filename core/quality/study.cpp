#include "core/quality/study.h"

#include <cmath>
#include <limits>

#include "core/base/errors.h"
#include "core/quality/regions.h"
#include "core/tiling/tiling.h"

namespace limpid {
namespace {

std::int64_t voxelsToHold(const Study& study) {
  constexpr std::int64_t kBytesEach = 20;
  const std::int64_t free = availableHostMemory();
  const bool limited = study.memoryLimit && study.backend->id() == "cpu";
  return std::max(std::min(free, limited ? *study.memoryLimit : free) / kBytesEach, kStudiedVoxels);
}

/// Of the boxes of `extent` that cover `within`, the one with the most light.
Box brightPart(const Source& source, Frame frame, const Box& within, Index3 extent,
               const std::stop_token& stop) {
  const Tiling parts{.extent = within.extent, .tile = extent};
  Box brightest;
  double most = -std::numeric_limits<double>::infinity();
  for (std::int64_t index = 0; index < parts.count(); ++index) {
    const Box part{within.origin + parts.tileAt(index).end() - extent, extent};
    if (const double light = lightIn(readVolume(source, frame, part, stop), wholeBox(extent), 0);
        light > most) {
      brightest = part;
      most = light;
    }
  }
  return brightest;
}

}  // namespace

FrameReader::FrameReader(const Study& study, const Observer& observer)
    : study_(study),
      pipeline_(study.source, study.recipe, {study.backend}, {.stop = observer.stop}),
      stop_(observer.stop),
      mostVoxels_(voxelsToHold(study)) {}

FrameInput FrameReader::read(Frame frame) {
  const Source& source = *pipeline_.solverSource();
  part_ = wholeBox(info().extent);
  if (voxelCount(part_.extent) > mostVoxels_) {
    const Box solved = regionFor(recipe(frame), info().extent);
    const Levels levels = meter_.measureInParts(
        source, frame, regionExtent(info().extent, mostVoxels_), study_.recipe, stop_);
    part_ = brightPart(source, frame, solved, regionExtent(solved.extent, mostVoxels_), stop_);
    return {std::make_shared<const Volume>(readVolume(source, frame, part_, stop_)), levels,
            study_.psfs.at(frame.channel)};
  }
  auto voxels = std::make_shared<const Volume>(readVolume(source, frame, part_, stop_));
  const Levels levels = meter_.measure(source, frame, *voxels, study_.recipe, stop_);
  return {std::move(voxels), levels, study_.psfs.at(frame.channel)};
}

FrameInput Excerpt::inputOf(Volume voxels) const {
  return {std::make_shared<const Volume>(std::move(voxels)), levels, psf};
}

Excerpt cutExcerpt(const FrameInput& frame, const Box& box, Recipe recipe) {
  recipe.region.reset();
  recipe.voxelSize = voxelSizeFor(recipe, frame.voxels->voxelSize());
  if (box.extent != frame.voxels->extent()) {
    recipe.solver.boundary = Boundary::Open;
  }
  Excerpt excerpt{.counts = toFloat(crop(*frame.voxels, box)),
                  .levels = {.background = frame.levels.background,
                             .backgroundIsDoubtful = frame.levels.backgroundIsDoubtful,
                             .scale = frame.levels.scale,
                             .hasSignal = frame.levels.hasSignal},
                  .psf = frame.psf,
                  .recipe = std::move(recipe)};
  for (float& counts : excerpt.counts.voxels()) {
    if (!std::isfinite(counts) || counts == frame.levels.saturation) {
      counts = std::numeric_limits<float>::quiet_NaN();
      ++excerpt.levels.nonFiniteVoxels;
    }
  }
  return excerpt;
}

void iterateTo(int iteration, RegionSolver& solver, const Observer& observer) {
  while (solver.iteration() < iteration) {
    throwIfCancelled(observer.stop);
    solver.iterate();
    observer.progress(static_cast<double>(solver.iteration()) / iteration);
  }
}

Observer stageOf(const Observer& whole, double from, double to) {
  return {whole.stop, [=](double part) { whole.progress(std::lerp(from, to, part)); }, whole.note};
}

}  // namespace limpid
