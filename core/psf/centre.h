#pragma once

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// The centre of the PSF's bright core, in voxels. One that is very near a whole voxel is rounded
/// to it, so that no interpolation is needed. `psf` is nowhere negative, and not empty.
Vector3 findCentre(const Volume& psf, std::vector<Note>& notes);

/// Warns if the bright core of a PSF that will not be centred is far from index n / 2.
void checkCentre(const Volume& psf, std::vector<Note>& notes);

}  // namespace limpid
