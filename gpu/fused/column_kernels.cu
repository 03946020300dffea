#include "gpu/fused/column_pass.h"
#include "gpu/fused/kernels.h"
#include "gpu/fused/launch.cuh"
#include "gpu/fused/tiles.h"

namespace limpid::gpu {
namespace {

// Few enough for two or three blocks on a multiprocessor, so that one loads while another computes.
constexpr int columnRegisters(int threads) {
  constexpr int kInMultiprocessor = 65536;
  return std::min(kInMultiprocessor / (threads > 640 ? threads : 2 * threads) / 8 * 8,
                  threads > 640 ? 72 : 64);
}
template <class Tile>
constexpr int kColumnRegisters = columnRegisters(Tile::kThreads);
constexpr int kDepthRegisters = 80;

template <class Tile, int Sign>
__global__ void __maxnreg__(kColumnRegisters<Tile>) columnKernel(const fused::ColumnJob job) {
  fused::columnPass<Tile, Sign>(job, blockIdx.x * Tile::kLines, blockIdx.y, sharedTile());
}

template <class Tile>
__global__ void __maxnreg__(kDepthRegisters) depthKernel(const fused::DepthJob job) {
  fused::depthPass<Tile>(job, blockIdx.x * Tile::kLines, sharedTile());
}

}  // namespace

void launchFused(const fused::ColumnJob& job, cudaStream_t stream) {
  const Int3 grid = job.lines.grid;
  fused::ColumnTiles::choose(grid.y, [&]<class Tile>(Tile) {
    launchTiles<Tile>(
        job.inverse ? columnKernel<Tile, fused::kInverse> : columnKernel<Tile, fused::kForward>,
        dim3(grid.x / 2 / Tile::kLines, job.rows.z), job, stream, "transforming along y");
  });
}

void launchFused(const fused::DepthJob& job, cudaStream_t stream) {
  const Int3 grid = job.lines.grid;
  fused::DepthTiles::choose(grid.z, [&]<class Tile>(Tile) {
    launchTiles<Tile>(depthKernel<Tile>, dim3(grid.x / 2 * grid.y / Tile::kLines), job, stream,
                      "convolving along z");
  });
}

}  // namespace limpid::gpu
