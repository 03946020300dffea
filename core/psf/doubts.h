#pragma once

// Warnings about a PSF that can be used, but is probably not what was meant. `psf` is nowhere
// negative, and not empty.

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// Warns if an even level under the bead holds a large share of the light.
void checkPedestal(const Volume& psf, std::vector<Note>& notes);

/// Warns if the bright core is huge and uneven, as a specimen is. `steps` are the sides of the
/// stack's voxels, in the PSF's.
void checkCoreSize(const Volume& psf, Vector3 steps, std::vector<Note>& notes);

}  // namespace limpid
