#pragma once

#include <vector>

#include "core/base/observer.h"
#include "core/ops/processor.h"
#include "core/psf/figures.h"

namespace limpid {

struct BeadLight {
  Volume light;  ///< Without offset and hot pixels, and zero where nothing was measured.
  double offset = 0;
  double noise = 0;
};

BeadLight beadLightOf(const Volume& field, std::vector<Note>& notes);

/// A peak of light in a field of beads. It is measured after slight smoothing.
struct Spot {
  Index3 at;
  double height = 0;
  Widths widths;
};

/// The voxels above `threshold` that no neighbour outshines: brightest first, and without widths.
std::vector<Spot> localPeaks(const Volume& smooth, double threshold);

/// Brightest first, without the rings and lobes of brighter ones. `light` is free of offset, and
/// `noise` is the standard deviation of one of its dark voxels.
std::vector<Spot> findSpots(const Processor& processor, const Volume& light, double noise);

}  // namespace limpid
