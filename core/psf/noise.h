#pragma once

// `psf` is free of offset here, and `noise` is the standard deviation of one of its dark voxels.

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// Gives each voxel that is far brighter than optics allow the mean of its neighbours.
void replaceHotPixels(Volume& psf, double noise, std::vector<Note>& notes);

/// Keeps strong light, averages faint light over as many voxels as it takes to stand out from the
/// noise, and sets the rest to zero. Merely cutting the noise off at zero would leave a pedestal
/// that outweighs the bead. Light must exceed `unevenness` too. Throws Error if nothing stands out.
void removeNoise(Volume& psf, double noise, double unevenness, std::vector<Note>& notes);

}  // namespace limpid
