#pragma once

#include "gpu/fused/stages.h"
#include "gpu/runtime.h"

namespace limpid::gpu {

__device__ inline fused::SharedTile sharedTile() {
  extern __shared__ fused::Complex samples[];
  return {samples};
}

template <class Tile, class Job>
void launchTiles(void (*kernel)(Job), dim3 blocks, const Job& job, cudaStream_t stream,
                 const char* doing) {
  constexpr int kBytesWithoutAsking = 47 * 1024;
  if (Tile::kSharedBytes > kBytesWithoutAsking) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               Tile::kSharedBytes),
          doing);
  }
  kernel<<<blocks, Tile::kThreads, Tile::kSharedBytes, stream>>>(job);
  checkLaunch(doing);
}

}  // namespace limpid::gpu
