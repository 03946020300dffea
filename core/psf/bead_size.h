#pragma once

#include <optional>
#include <vector>

#include "core/base/observer.h"
#include "core/ops/processor.h"

namespace limpid {

/// Takes the blur of a sphere of `diameter` micrometres out of the clean image of a bead. Throws
/// Error if the voxel size is not stated, or the image is smaller than such a bead.
void removeBeadSize(const Processor& processor, Volume& psf, std::optional<double> diameter,
                    std::vector<Note>& notes);

}  // namespace limpid
