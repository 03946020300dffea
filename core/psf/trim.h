#pragma once

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// Cuts off, about the middle voxel, the outer layers that hold next to no light and those that
/// lie farther to the side than the stack is wide. A stack of one plane gets the middle plane.
Volume trim(Volume psf, Index3 stackExtent, std::vector<Note>& notes);

}  // namespace limpid
