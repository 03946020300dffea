#pragma once

#include <optional>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// The PSF behind `file`, if that is an OTF as radialft writes them. Its centre is at index n / 2,
/// it may be a little negative in places, and its voxel size is cudaDecon's default.
std::optional<Volume> psfFromOtf(const Volume& file);

/// The warning that is due while that voxel size stands.
Note otfVoxelSizeNote();

}  // namespace limpid
