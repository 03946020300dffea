#include "gpu/block_sum.cuh"
#include "gpu/fused/kernels.h"
#include "gpu/fused/launch.cuh"
#include "gpu/fused/row_pass.h"
#include "gpu/fused/tiles.h"
#include "gpu/slab_order.cuh"

namespace limpid::gpu {
namespace {

using fused::RowJob;

/// Nothing spills with this many, and shared memory allows no more blocks than they do.
constexpr int kRegisters = 64;

/// Sends for the block's data, so that they arrive while the inverse transform runs. The update's
/// operands are not worth it: that pass already fills the memory bus.
template <class Tile>
__device__ void prefetchData(const formulas::Data& data, Int3 origin) {
  constexpr int kCacheLine = 128;
  const int sampleBytes = data.isUInt16 ? 2 : 4;
  const char* first =
      static_cast<const char*>(data.samples) + offsetOf(origin, data.padded) * sampleBytes;
  const int bytes = min(Tile::kLines, data.padded.y - origin.y) * data.padded.x * sampleBytes;
  for (int byte = threadIdx.x * kCacheLine; byte < bytes; byte += Tile::kThreads * kCacheLine) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(first + byte));
  }
}

template <class Tile>
__global__ void __maxnreg__(kRegisters) rowKernel(const __grid_constant__ RowJob job) {
  const Int3 origin{0, blockInPlane() * Tile::kLines, planeOfBlock()};
  if (origin.y >= job.rows.y) {
    return;
  }
  if (job.mode == RowJob::Mode::Ratio && job.hasInput) {
    prefetchData<Tile>(job.ratio.data, origin);
  }
  const Fraction<float> sums = fused::rowPass<Tile>(job, origin, sharedTile());
  if (job.sums != nullptr) {
    addBlockSum<Tile::kThreads>(sums, job.sums);
  }
}

}  // namespace

void launchFused(const RowJob& job, cudaStream_t stream) {
  fused::RowTiles::choose(job.lines.grid.x, [&]<class Tile>(Tile) {
    const dim3 blocks = slabsOfBlocks((job.rows.y + Tile::kLines - 1) / Tile::kLines, job.rows.z);
    launchTiles<Tile>(rowKernel<Tile>, blocks, job, stream, "transforming along x");
  });
}

}  // namespace limpid::gpu
