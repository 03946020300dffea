#include <algorithm>
#include <bit>

#include "gpu/ops/kernels.h"
#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kStepsAlongX = 8;

/// A block's threads are numbered along x, then z, then y, and so are the blocks. A rotation about
/// y then finds its input in the caches.
template <class Rule>
__global__ __launch_bounds__(kThreads) void fillKernel(const Rule rule, float* to, Int3 extent,
                                                       Int3 tiles) {
  const unsigned row = blockIdx.x / tiles.x;
  Int3 at{static_cast<int>(blockIdx.x % tiles.x * blockDim.x * kStepsAlongX + threadIdx.x),
          static_cast<int>(row / tiles.z * blockDim.z + threadIdx.z),
          static_cast<int>(row % tiles.z * blockDim.y + threadIdx.y)};
  if (at.y >= extent.y || at.z >= extent.z) {
    return;
  }
  const int end = smaller<int>(at.x + blockDim.x * kStepsAlongX, extent.x);
  LIMPID_KEEP_LOOP
  for (; at.x < end; at.x += blockDim.x) {
    to[offsetOf(at, extent)] = rule(at);
  }
}

}  // namespace

void launchFill(const DeviceVolume& to, const Formula& formula, cudaStream_t stream) {
  const int alongX = crossesPlanes(formula) ? 8 : 32;
  const int alongZ = std::min<int>(std::bit_floor<unsigned>(to.extent.z), kThreads / 2 / alongX);
  const int alongY = kThreads / alongX / alongZ;
  const Int3 tiles{tilesOf(to.extent.x, alongX * kStepsAlongX), tilesOf(to.extent.y, alongY),
                   tilesOf(to.extent.z, alongZ)};
  std::visit(
      [&](const auto& rule) {
        fillKernel<<<voxelCount(toIndex3(tiles)), dim3(alongX, alongZ, alongY), 0, stream>>>(
            rule, to.voxels, to.extent, tiles);
      },
      formula);
  checkLaunch("transforming or correcting voxels");
}

}  // namespace limpid::gpu
