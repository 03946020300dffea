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
    gather.to[item] = gather.scaling(gather.from[offsetOf(at, gather.grid)]);
  }
}

__global__ void multiplyKernel(const Terms terms, const float2* otf, float sign) {
  const auto addProduct = [&](float2 sum, float2 a, float2 b) {
    return float2{sum.x + a.x * b.x - a.y * sign * b.y, sum.y + a.x * sign * b.y + a.y * b.x};
  };
  const std::int64_t pair = threadInGrid();
  if (2 * pair + 1 < terms.count) {
    float4& to = reinterpret_cast<float4*>(terms.to)[pair];
    const float4 sum = terms.adds ? to : float4{};
    const float4 a = reinterpret_cast<const float4*>(terms.from)[pair];
    const float4 b = reinterpret_cast<const float4*>(otf)[pair];
    const float2 first = addProduct({sum.x, sum.y}, {a.x, a.y}, {b.x, b.y});
    const float2 second = addProduct({sum.z, sum.w}, {a.z, a.w}, {b.z, b.w});
    to = {first.x, first.y, second.x, second.y};
  } else if (const std::int64_t last = 2 * pair; last < terms.count) {
    terms.to[last] =
        addProduct(terms.adds ? terms.to[last] : float2{}, terms.from[last], otf[last]);
  }
}

__global__ void weighKernel(const Terms terms, const float* weights, std::int64_t inPlane) {
  if (const std::int64_t item = threadInGrid(); item < inPlane) {
    const std::int64_t at = blockIdx.y * inPlane + item;
    const float weight = weights[blockIdx.y];
    const float2 sum = terms.adds ? terms.to[at] : float2{};
    terms.to[at] = {sum.x + weight * terms.from[at].x, sum.y + weight * terms.from[at].y};
  }
}

}  // namespace

void gatherRows(const Gather& gather, cudaStream_t stream) {
  gatherKernel<<<blocksFor(std::int64_t{gather.rows} * gather.extent.x), kThreads, 0, stream>>>(
      gather);
  checkLaunch("sending voxels");
}

void multiplySpectra(const Terms& terms, const float2* otf, bool conjugate, cudaStream_t stream) {
  multiplyKernel<<<blocksFor((terms.count + 1) / 2), kThreads, 0, stream>>>(
      terms, otf, conjugate ? -1.0F : 1.0F);
  checkLaunch("multiplying by the OTF");
}

void weighPlanes(const Terms& terms, const float* weights, int planes, cudaStream_t stream) {
  const std::int64_t inPlane = terms.count / planes;
  weighKernel<<<dim3(blocksFor(inPlane), planes), kThreads, 0, stream>>>(terms, weights, inPlane);
  checkLaunch("weighing planes");
}

}  // namespace limpid::gpu
