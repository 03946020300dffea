#pragma once

// Blocks run in the order of their indices. Going through all planes a slab of rows at a time keeps
// the neighbours that a stencil reads along z in the L2 cache, where whole planes would not fit.

namespace limpid::gpu {

inline constexpr unsigned kBlocksInSlab = 16;

inline dim3 slabsOfBlocks(unsigned blocksInPlane, unsigned planes) {
  return {blocksInPlane < kBlocksInSlab ? blocksInPlane : kBlocksInSlab, planes,
          (blocksInPlane + kBlocksInSlab - 1) / kBlocksInSlab};
}

/// It may be past the plane's last block.
__device__ inline int blockInPlane() {
  return static_cast<int>(blockIdx.z * kBlocksInSlab + blockIdx.x);
}

__device__ inline int planeOfBlock() {
  return static_cast<int>(blockIdx.y);
}

}  // namespace limpid::gpu
