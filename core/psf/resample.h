#pragma once

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// The stack's voxel side in units of the PSF's, for each axis: exactly 1 where the two agree, one
/// is not stated, or the axis is one voxel long. Throws Error if they differ beyond belief.
Vector3 samplingSteps(const Volume& psf, Index3 stackExtent, const VoxelSize& stackVoxelSize,
                      std::vector<Note>& notes);

/// The light of `psf` shared out by area among voxels `steps` wide, with `centre` in the middle
/// one. The extent grows to lose no light. Sharp edges may leave slightly negative voxels. Throws
/// Error if the result would be unreasonably large.
Volume resample(Volume psf, Vector3 centre, Vector3 steps);

}  // namespace limpid
