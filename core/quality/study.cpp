#include "core/quality/study.h"

#include <cmath>
#include <limits>

#include "core/base/errors.h"

namespace limpid {

FrameReader::FrameReader(const Study& study, const Observer& observer)
    : study_(study),
      pipeline_(study.source, study.recipe, {study.backend}, {.stop = observer.stop}),
      stop_(observer.stop) {}

FrameInput FrameReader::read(Frame frame) {
  const Source& source = *pipeline_.solverSource();
  auto voxels =
      std::make_shared<const Volume>(readVolume(source, frame, wholeBox(info().extent), stop_));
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
