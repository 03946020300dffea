#include "gpu/volume_kernels.h"

#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kThreads = 256;

unsigned blocksFor(std::int64_t items) {
  return static_cast<unsigned>((items + kThreads - 1) / kThreads);
}

__device__ std::int64_t threadInGrid() {
  return std::int64_t{blockIdx.x} * kThreads + threadIdx.x;
}

__global__ void gatherKernel(const Gather gather) {
  const int item = static_cast<int>(threadInGrid());
  if (item < gather.rows * gather.extent.x) {
    const std::int64_t row = gather.firstRow + item / gather.extent.x;
    const Int3 at{item % gather.extent.x, static_cast<int>(row % gather.extent.y),
                  static_cast<int>(row / gather.extent.y)};
    gather.to[item] = gather.from[offsetOf(at, gather.grid)] * gather.factor;
  }
}

__global__ void multiplyKernel(float2* spectrum, const float2* otf, std::int64_t count,
                               float sign) {
  const auto product = [&](float2 a, float2 b) {
    return float2{a.x * b.x - a.y * sign * b.y, a.x * sign * b.y + a.y * b.x};
  };
  const std::int64_t pair = threadInGrid();
  if (2 * pair + 1 < count) {
    const float4 a = reinterpret_cast<const float4*>(spectrum)[pair];
    const float4 b = reinterpret_cast<const float4*>(otf)[pair];
    const float2 first = product({a.x, a.y}, {b.x, b.y});
    const float2 second = product({a.z, a.w}, {b.z, b.w});
    reinterpret_cast<float4*>(spectrum)[pair] = {first.x, first.y, second.x, second.y};
  } else if (2 * pair < count) {
    spectrum[2 * pair] = product(spectrum[2 * pair], otf[2 * pair]);
  }
}

}  // namespace

void gatherRows(const Gather& gather, cudaStream_t stream) {
  gatherKernel<<<blocksFor(std::int64_t{gather.rows} * gather.extent.x), kThreads, 0, stream>>>(
      gather);
  checkLaunch("sending voxels");
}

void multiplySpectra(float2* spectrum, const float2* otf, std::int64_t count, bool conjugate,
                     cudaStream_t stream) {
  multiplyKernel<<<blocksFor((count + 1) / 2), kThreads, 0, stream>>>(spectrum, otf, count,
                                                                      conjugate ? -1.0F : 1.0F);
  checkLaunch("multiplying by the OTF");
}

}  // namespace limpid::gpu
