#pragma once

#include <filesystem>

#include "core/image/memory_stack.h"
#include "core/ops/geometry/channel_offset.h"

namespace limpid::test {

inline constexpr Vector3 kSlideVoxel{0.1, 0.1, 0.25};

/// The place, in voxels, where a channel shows what lies at `truth`. Written out on its own, so
/// that it does not share the signs of the code that it checks.
Vector3 placeInChannel(Vector3 truth, const ChannelOffset& offset, Index3 extent);

struct Slide {
  Index3 extent{120, 96, 17};
  std::vector<ChannelOffset>
      offsets;  ///< With an emission, the channel states it and an NA of 1.4.
  unsigned seed = 1;
  int beads = 30;
  int strays = 0;  ///< In each channel, that no other has.
  double photons = 1500;
  double tilt = 0;  ///< Planes by which later channels lie deeper at the right than in the middle.
};

/// Gaussian beads that are wider in later channels, with Poisson noise on an offset of 100.
std::shared_ptr<MemoryStack> imageOf(const Slide& slide);

std::filesystem::path writeStack(const std::filesystem::path& path, const Source& stack);

}  // namespace limpid::test
