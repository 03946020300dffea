// A block takes a narrow column of the grid and goes through it a plane at a time, so each site is
// worked out once. A warp has a row. Its shares reach other voxels along x by shuffles, along y
// through shared memory, and along z by staying in the thread's registers.

#include "gpu/penalty_kernel.h"

#include <algorithm>

#include "core/image/blocks.h"
#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kWarp = 32;
constexpr int kRows = 16;
constexpr int kMostPlanes = 64;

/// The outermost rows and threads only work out the sites that add to those inside.
constexpr int kInnerRows = kRows - 2;
template <int Width>
constexpr int kRimThreads = Width == 1 ? 2 : 1;
template <int Width>
constexpr int kInnerThreads = kWarp - 2 * kRimThreads<Width>;

template <int Width>
struct Shared {
  Lanes<Width> probe[3][kRows + 2][kWarp];
  /// For the row above and the row below: gradients and curvatures.
  Lanes<Width> passed[2][2][kRows][kWarp];
};

/// For a thread's voxels in a row, and the one on either side.
template <int Width>
struct RowSums {
  Slope at[Width + 2];

  /// Takes what the neighbouring threads have for this one's first and last voxels.
  __device__ void takeFromNeighbours() {
    at[1].gradient += __shfl_up_sync(~0U, at[Width + 1].gradient, 1);
    at[1].curvature += __shfl_up_sync(~0U, at[Width + 1].curvature, 1);
    at[Width].gradient += __shfl_down_sync(~0U, at[0].gradient, 1);
    at[Width].curvature += __shfl_down_sync(~0U, at[0].curvature, 1);
  }

  __device__ Lanes<Width> gradients() const {
    return eachLane<Width>([&](int i) { return at[i + 1].gradient; });
  }
  __device__ Lanes<Width> curvatures() const {
    return eachLane<Width>([&](int i) { return at[i + 1].curvature; });
  }
  __device__ void add(const Lanes<Width> gradient, const Lanes<Width> curvature) {
    unroll<Width>([&](auto i) {
      at[i + 1].gradient += gradient[i];
      at[i + 1].curvature += curvature[i];
    });
  }
};

__device__ int wrapped(int position, int length) {
  return (position + 4 * length) % length;
}

/// Brings one row of the probe to shared memory, a plane ahead of its use.
template <int Width>
struct RowLoader {
  std::int64_t inPlane;
  Lanes<Width> estimate;
  Lanes<Width> previous;

  __device__ void request(const formulas::Probe& probe, std::int64_t plane) {
    estimate = loadLanes<Width>(probe.estimate + plane + inPlane);
    previous = loadLanes<Width>(probe.previous + plane + inPlane);
  }

  __device__ Lanes<Width> arrived(const formulas::Probe& probe) const {
    return probe.lead(estimate, previous, NAN);
  }
};

/// `rows` are the thread's own voxels in the plane before, the sites' own, and the plane after.
template <class Kind, int Width>
__device__ void addSites(const Penalty::Term& term, Lanes<Width>* const (&rows)[3],
                         RowSums<Width> (&sums)[3][3]) {
  // Only those that the differences hold are really read.
  float voxels[3][3][Width + 2];
  unroll<9>([&](auto index) {
    const Lanes<Width>* own = rows[index / 3] + (index % 3 - 1) * kWarp;
    const Lanes<Width> middle = *own;
    float* row = voxels[index / 3][index % 3];
    unroll<Width>([&](auto i) { row[i + 1] = middle[i]; });
    row[0] = own[threadIdx.x > 0 ? -1 : 0][Width - 1];
    row[Width + 1] = own[threadIdx.x < kWarp - 1 ? 1 : 0][0];
  });
  unroll<Width>([&](auto i) {
    shareOut<Kind>(
        term, [&](Int3 at) { return voxels[at.z + 1][at.y + 1][at.x + i + 1]; },
        [&](auto index) -> Slope& {
          constexpr Int3 kAt = siteVoxel(decltype(index)::value);
          static_assert((kAt.y >= 0 && kAt.z >= 0) || kAt.x + kAt.y + kAt.z == -1,
                        "Backwards, shares go only along an axis.");
          return sums[kAt.z + 1][kAt.y + 1].at[kAt.x + i + 1];
        });
  });
}

/// `Only` is the kind of a penalty's only term, which saves a quarter of the work, or else void.
template <int Width, class Only>
__global__ void __launch_bounds__(kWarp* kRows, 1)
    penaltyKernel(const __grid_constant__ PenaltySlopes job, int planesInBlock) {
  extern __shared__ float4 memory[];
  auto& shared = *reinterpret_cast<Shared<Width>*>(memory);
  const int lane = threadIdx.x;
  const int row = threadIdx.y;
  const Int3 grid = job.grid;
  const int blocksInRow = (grid.x / Width + kInnerThreads<Width> - 1) / kInnerThreads<Width>;
  const int block = blockIdx.x;
  const int x = (block % blocksInRow * kInnerThreads<Width> + lane - kRimThreads<Width>)*Width;
  const int y = block / blocksInRow * kInnerRows + row - 1;
  const int firstPlane = blockIdx.y * planesInBlock;
  const int endPlane = min(firstPlane + planesInBlock, job.rows.z);
  const std::int64_t planeSize = std::int64_t{grid.x} * grid.y;
  const bool writes = lane >= kRimThreads<Width> && lane < kWarp - kRimThreads<Width> && row > 0 &&
                      row <= kInnerRows && x < grid.x && y < job.rows.y;

  // The first and the last warp also load the row beyond theirs.
  const int beyond = row == 0 ? -1 : row == kRows - 1 ? 1 : 0;
  RowLoader<Width> own{offsetOf({wrapped(x, grid.x), wrapped(y, grid.y), 0}, grid)};
  RowLoader<Width> outer{offsetOf({wrapped(x, grid.x), wrapped(y + beyond, grid.y), 0}, grid)};
  std::int64_t requested = wrapped(firstPlane - 2, grid.z) * planeSize;
  const auto request = [&] {
    own.request(job.probe, requested);
    if (beyond != 0) {
      outer.request(job.probe, requested);
    }
    requested = requested == (grid.z - 1) * planeSize ? 0 : requested + planeSize;
  };

  Lanes<Width>* rows[3];
  unroll<3>([&](auto i) { rows[i] = &shared.probe[i][row + 1][lane]; });
  const auto takeNextPlane = [&](bool isLast) {
    Lanes<Width>* const oldest = rows[0];
    rows[0] = rows[1];
    rows[1] = rows[2];
    rows[2] = oldest;
    *oldest = own.arrived(job.probe);
    if (beyond != 0) {
      const int toOuter = beyond * kWarp;
      oldest[toOuter] = outer.arrived(job.probe);
    }
    if (!isLast) {
      request();
    }
  };
  request();
  takeNextPlane(false);
  takeNextPlane(false);

  RowSums<Width> sums[3][3];
  std::int64_t written = (firstPlane - 2) * planeSize + own.inPlane;
#pragma unroll 2
  for (int z = firstPlane - 1; z <= endPlane; ++z, written += planeSize) {
    // Plane z + 1 arrives, the sites of z add to three planes, and z - 1 is then complete.
    takeNextPlane(z == endPlane);
    __syncthreads();
    if constexpr (std::is_void_v<Only>) {
      for (int index = 0; index < job.penalty.termCount; ++index) {
        const Penalty::Term& term = job.penalty.terms[index];
        Penalty::withKind(term.kind,
                          [&]<class Kind>(Kind) { addSites<Kind, Width>(term, rows, sums); });
      }
    } else {
      addSites<Only, Width>(job.penalty.terms[0], rows, sums);
    }
    if (writes && z > firstPlane) {
      storeLanes(sums[0][1].gradients(), job.gradient + written);
      if (job.curvature != nullptr) {
        storeLanes(sums[0][1].curvatures(), job.curvature + written);
      }
    }
    sums[1][1].takeFromNeighbours();
    sums[1][2].takeFromNeighbours();
    unroll<2>([&](auto side) {
      shared.passed[side][0][row][lane] = sums[1][2 * side].gradients();
      shared.passed[side][1][row][lane] = sums[1][2 * side].curvatures();
    });
    __syncthreads();
    // The outermost rows' own sums are not used.
    const int below = min(row + 1, kRows - 1);
    const int above = max(row - 1, 0);
    sums[0][1] = sums[1][1];
    sums[0][1].add(shared.passed[0][0][below][lane], shared.passed[0][1][below][lane]);
    sums[0][1].add(shared.passed[1][0][above][lane], shared.passed[1][1][above][lane]);
    unroll<3>([&](auto i) {
      sums[1][i] = sums[2][i];
      sums[2][i] = {};
    });
  }
}

template <int Width, class Only>
void launch(const PenaltySlopes& job, cudaStream_t stream) {
  constexpr std::int64_t kEnoughBlocks = 256;
  constexpr std::int64_t kFewestPlanes = 8;
  const std::int64_t inPlane =
      divideUp(job.grid.x / Width, kInnerThreads<Width>) * divideUp(job.rows.y, kInnerRows);
  const std::int64_t layers = std::max(divideUp(job.rows.z, kMostPlanes), kEnoughBlocks / inPlane);
  const auto planes = static_cast<int>(std::max(divideUp(job.rows.z, layers), kFewestPlanes));
  check(cudaFuncSetAttribute(penaltyKernel<Width, Only>,
                             cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Shared<Width>)),
        "regularising");
  penaltyKernel<Width, Only><<<dim3(inPlane, divideUp(job.rows.z, planes)), dim3(kWarp, kRows),
                               sizeof(Shared<Width>), stream>>>(job, planes);
  checkLaunch("regularising");
}

}  // namespace

void launchPenalty(const PenaltySlopes& slopes, cudaStream_t stream) {
  constexpr int kTuringSharedBytes = 64 * 1024;
  static_assert(sizeof(Shared<4>) <= kTuringSharedBytes);
  if (slopes.grid.x % 4 != 0) {
    launch<1, void>(slopes, stream);
  } else if (slopes.penalty.termCount != 1) {
    launch<4, void>(slopes, stream);
  } else {
    const auto launchOnly = [&]<class Kind>(Kind) { launch<4, Kind>(slopes, stream); };
    Penalty::withKind(slopes.penalty.terms[0].kind, launchOnly);
  }
}

}  // namespace limpid::gpu
