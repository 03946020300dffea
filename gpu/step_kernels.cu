#include "gpu/step_kernels.h"

#include "gpu/block_sum.cuh"
#include "gpu/runtime.h"
#include "gpu/slab_order.cuh"

namespace limpid::gpu {
namespace {

constexpr int kThreads = 256;
constexpr int kItemsInBlock = 4 * kThreads;

struct StepJob {
  Signal signal;
  Rows rows;
  int writtenRows = 0;
  bool hasInput = false;
  bool hasOutput = false;
  Fraction<double>* sums = nullptr;
};

// cuFFT's in-place rows are aligned to two floats, not four.
template <int Width>
__device__ Lanes<Width> loadSignal(const float* from) {
  if constexpr (Width == 4) {
    const auto* pairs = reinterpret_cast<const float2*>(from);
    return {pairs[0].x, pairs[0].y, pairs[1].x, pairs[1].y};
  } else {
    return loadLanes<Width>(from);
  }
}

template <int Width>
__device__ void storeSignal(const Lanes<Width>& values, float* to) {
  if constexpr (Width == 4) {
    reinterpret_cast<float2*>(to)[0] = {values[0], values[1]};
    reinterpret_cast<float2*>(to)[1] = {values[2], values[3]};
  } else {
    storeLanes(values, to);
  }
}

template <int Width, class AnyStep>
__global__ void __launch_bounds__(kThreads)
    stepKernel(const __grid_constant__ AnyStep step, const StepJob job) {
  const int itemsInRow = job.signal.grid.x / Width;
  const int end = min((blockInPlane() + 1) * kItemsInBlock, itemsInRow * job.writtenRows);
  LaneSums<Width> sums;
#pragma unroll 1
  for (int item = blockInPlane() * kItemsInBlock + threadIdx.x; item < end; item += kThreads) {
    const Int3 at{item % itemsInRow * Width, item / itemsInRow, planeOfBlock()};
    float* voxels = job.signal.voxels + offsetOf(at, {job.signal.pitch, job.signal.grid.y, 0});
    Lanes<Width> values{};
    if (at.y < job.rows.y && at.z < job.rows.z) {
      values = step(job.hasInput ? loadSignal<Width>(voxels) : values, at, sums);
    }
    if (job.hasOutput) {
      storeSignal(values, voxels);
    }
  }
  if (job.sums != nullptr) {
    addBlockSum<kThreads>(addLanes(sums), job.sums);
  }
}

template <int Width, class AnyStep>
void launch(const AnyStep& step, const StepJob& job, int planes, cudaStream_t stream) {
  const int items = job.signal.grid.x / Width * job.writtenRows;
  const dim3 blocks = slabsOfBlocks((items + kItemsInBlock - 1) / kItemsInBlock, planes);
  stepKernel<Width><<<blocks, kThreads, 0, stream>>>(step, job);
  checkLaunch("running a step");
}

template <class AnyStep>
__global__ void __launch_bounds__(kThreads) cellKernel(const __grid_constant__ AnyStep step) {
  if (const int item = blockIdx.x * kThreads + threadIdx.x; item < step.cells.x * step.cells.y) {
    step({item % step.cells.x, item / step.cells.x, static_cast<int>(blockIdx.y)});
  }
}

}  // namespace

void runCellStep(const CellStep& step, cudaStream_t stream) {
  std::visit(
      [&](const auto& chosen) {
        const Int3 cells = chosen.cells;
        const dim3 blocks((cells.x * cells.y + kThreads - 1) / kThreads, cells.z);
        cellKernel<<<blocks, kThreads, 0, stream>>>(chosen);
      },
      step);
  checkLaunch("taking local means");
}

void runStep(const Pass& pass, const Signal& signal, Rows written, cudaStream_t stream) {
  const StepJob job{.signal = signal,
                    .rows = pass.rows,
                    .writtenRows = written.y,
                    .hasInput = pass.input != Pass::Input::None,
                    .hasOutput = pass.feedsNextPass,
                    .sums = pass.sums};
  std::visit(
      [&](const auto& step) {
        if (signal.grid.x % 4 == 0) {
          launch<4>(step, job, written.z, stream);
        } else {
          launch<1>(step, job, written.z, stream);
        }
      },
      pass.step);
}

}  // namespace limpid::gpu
