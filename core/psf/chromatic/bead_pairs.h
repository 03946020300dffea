#pragma once

#include <vector>

#include "core/ops/geometry/channel_offset.h"

namespace limpid {

/// One bead in two channels, in micrometres from the middle of the field.
struct BeadPair {
  Vector3 reference;
  Vector3 moved;

  Vector3 residualOf(const ChannelOffset& offset) const {
    return moved - offset.about({})(reference);
  }
};

/// By least squares, from at least two.
ChannelOffset fitOffset(const std::vector<BeadPair>& pairs);

/// Finds which bead is which, however they are shifted within a tenth of the `field`, and leaves
/// out those that disagree with the rest. The beads come brightest first.
std::vector<BeadPair> pairBeads(const std::vector<Vector3>& reference, std::vector<Vector3> moved,
                                Vector3 voxelSize, double field);

}  // namespace limpid
