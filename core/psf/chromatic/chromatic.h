#pragma once

#include <vector>

#include "core/image/stack.h"
#include "core/psf/chromatic/bead_pairs.h"

namespace limpid {

/// What the beads show of one channel. Errors are in voxels.
struct ChannelAlignment {
  std::int64_t channel = 0;
  ChannelOffset offset;
  std::vector<BeadPair> pairs;  ///< None for the reference.
  Vector3 residual;             ///< The root mean square over the beads, after the correction.
  double uncertainty = 0;       ///< The standard error of the correction, where it is largest.
};

struct ChromaticMeasurement {
  StackInfo stack;
  std::int64_t reference = 0;
  std::vector<ChannelAlignment> channels;  ///< Without transmitted light.
  std::vector<Note> warnings;
};

/// From the first time point of a slide whose beads shine in every channel. The sides of
/// `voxelSize` override the file's. Throws Error if a channel has too few beads in common with the
/// reference, which is the first fluorescent one by default.
ChromaticMeasurement measureChromatic(const Source& beads, const VoxelSize& voxelSize,
                                      std::optional<std::int64_t> reference,
                                      const Observer& observer = {});

/// A heading, and a row for each channel.
std::vector<std::vector<std::string>> tableOf(const ChromaticMeasurement& measurement);

}  // namespace limpid
