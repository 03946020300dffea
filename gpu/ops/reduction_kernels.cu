#include <algorithm>

#include "gpu/ops/kernels.h"
#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kWarp = 32;
constexpr int kWarps = 8;
constexpr int kThreads = kWarps * kWarp;

__global__ void projectKernel(Window from, float* to, Int3 face, int axis, Projection kind) {
  const std::int64_t pixel = std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (pixel >= voxelCount(toIndex3(face))) {
    return;
  }
  const std::int64_t row = pixel / face.x;
  const float* voxel =
      from.row(static_cast<int>(row % face.y), static_cast<int>(row / face.y)) + pixel % face.x;
  const std::int64_t stride = offsetOf({axis == 0, axis == 1, axis == 2}, from.pitch);
  Projected line;
  for (int left = from.pitch[axis]; left > 0; --left, voxel += stride) {
    line.add(*voxel, kind);
  }
  to[pixel] = line.result(kind);
}

/// The first lane gets the total.
__device__ Moments addUpWarp(Moments sums) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    const auto above = [&](double value) { return __shfl_down_sync(~0U, value, distance); };
    sums += {above(sums.count), above(sums.a),  above(sums.b),
             above(sums.aa),    above(sums.bb), above(sums.ab)};
  }
  return sums;
}

__device__ void addRow(const float* first, const float* second, int length, Moments& sums) {
  constexpr int kInFlight = 8;
  for (int start = threadIdx.x; start < length; start += kInFlight * kWarp) {
    float a[kInFlight];
    float b[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const int x = start + i * kWarp;
      a[i] = x < length ? __ldg(first + x) : kUnmeasured;
      b[i] = x < length ? __ldg(second + x) : kUnmeasured;
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      sums += Moments::of(a[i], b[i]);
    }
  }
}

/// A warp takes a row at a time. Blocks that read the same rows of the reference run side by side,
/// so it comes from memory once.
__global__ __launch_bounds__(kThreads) void correlateKernel(const CorrelationJob job) {
  __shared__ double ofWarps[kWarps][sizeof(Moments) / sizeof(double)];
  const Window other = job.others[blockIdx.x % job.images];
  const std::int64_t rows = std::int64_t{job.extent.y} * job.extent.z;
  Moments sums;
  for (std::int64_t row = blockIdx.x / job.images * kWarps + threadIdx.y; row < rows;
       row += gridDim.x / job.images * kWarps) {
    const int y = static_cast<int>(row % job.extent.y);
    const int z = static_cast<int>(row / job.extent.y);
    addRow(job.reference.row(y, z), other.row(y, z), job.extent.x, sums);
  }
  sums = addUpWarp(sums);
  // Shared memory cannot be declared with a constructor.
  auto* warps = reinterpret_cast<Moments*>(ofWarps);
  if (threadIdx.x == 0) {
    warps[threadIdx.y] = sums;
  }
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    for (int warp = 1; warp < kWarps; ++warp) {
      sums += warps[warp];
    }
    job.parts[blockIdx.x] = sums;
  }
}

}  // namespace

void launchProjection(const DeviceVolume& from, const DeviceVolume& to, int axis, Projection kind,
                      cudaStream_t stream) {
  const std::int64_t blocks = (voxelCount(toIndex3(to.extent)) + kThreads - 1) / kThreads;
  projectKernel<<<blocks, kThreads, 0, stream>>>(from.window(), to.voxels, to.extent, axis, kind);
  checkLaunch("projecting");
}

int CorrelationJob::partCount() const {
  constexpr int kEnoughBlocks = 4096;
  const std::int64_t rows = std::int64_t{extent.y} * extent.z;
  return images * static_cast<int>(std::min<std::int64_t>((rows + kWarps - 1) / kWarps,
                                                          tilesOf(kEnoughBlocks, images)));
}

void launchCorrelation(const CorrelationJob& job, cudaStream_t stream) {
  correlateKernel<<<job.partCount(), dim3(kWarp, kWarps), 0, stream>>>(job);
  checkLaunch("correlating");
}

}  // namespace limpid::gpu
