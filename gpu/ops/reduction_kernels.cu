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

template <int Width>
__device__ void addRow(const float* first, const float* second, int length, Moments& sums) {
  constexpr int kInFlight = 4;
  constexpr int kStride = Width * kWarp;
  for (int start = threadIdx.x * Width; start < length; start += kInFlight * kStride) {
    Lanes<Width> a[kInFlight];
    Lanes<Width> b[kInFlight];
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const int x = start + i * kStride;
      a[i] = x < length ? loadLanes<Width>(first + x) : allLanes<Width>(kUnmeasured);
      b[i] = x < length ? loadLanes<Width>(second + x) : allLanes<Width>(kUnmeasured);
    }
#pragma unroll
    for (int i = 0; i < kInFlight * Width; ++i) {
      sums += Moments::of(a[i / Width][i % Width], b[i / Width][i % Width]);
    }
  }
}

__device__ bool takesFourLanes(Window window, int length) {
  return reinterpret_cast<std::uintptr_t>(window.voxels) % sizeof(Lanes<4>) == 0 &&
         window.pitch.x % 4 == 0 && length % 4 == 0;
}

/// A warp takes a row at a time. Blocks that read the same rows of the reference run side by side,
/// so it comes from memory once.
__global__ __launch_bounds__(kThreads, 4) void correlateKernel(const CorrelationJob job) {
  __shared__ double ofWarps[kWarps][sizeof(Moments) / sizeof(double)];
  const Window other = job.others[blockIdx.x % job.images];
  const std::int64_t rows = std::int64_t{job.extent.y} * job.extent.z;
  const bool wide =
      takesFourLanes(job.reference, job.extent.x) && takesFourLanes(other, job.extent.x);
  Moments sums;
  for (std::int64_t row = blockIdx.x / job.images * kWarps + threadIdx.y; row < rows;
       row += std::int64_t{gridDim.x / job.images} * kWarps) {
    const int y = static_cast<int>(row % job.extent.y);
    const int z = static_cast<int>(row / job.extent.y);
    const float* first = job.reference.row(y, z);
    const float* second = other.row(y, z);
    wide ? addRow<4>(first, second, job.extent.x, sums)
         : addRow<1>(first, second, job.extent.x, sums);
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
  constexpr int kEnoughBlocks = 1024;
  const std::int64_t rows = std::int64_t{extent.y} * extent.z;
  return images * static_cast<int>(std::min<std::int64_t>((rows + kWarps - 1) / kWarps,
                                                          tilesOf(kEnoughBlocks, images)));
}

void launchCorrelation(const CorrelationJob& job, cudaStream_t stream) {
  correlateKernel<<<job.partCount(), dim3(kWarp, kWarps), 0, stream>>>(job);
  checkLaunch("correlating");
}

}  // namespace limpid::gpu
