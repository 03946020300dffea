#pragma once

#include <stop_token>
#include <vector>

#include "core/image/volume.h"

namespace limpid {

/// Of the beads that lie wholly in `field`, in voxels, brightest first.
std::vector<Vector3> beadCentres(const Volume& field, const std::stop_token& stop = {});

}  // namespace limpid
