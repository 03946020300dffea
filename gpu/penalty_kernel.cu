// A block takes a narrow column of the grid and goes through it a plane at a time, so each site is
// worked out once. A warp has a row. Its shares reach other voxels along x by shuffles, along y
// through shared memory, and along z by staying in the thread's registers.

#include "gpu/penalty_kernel.h"

#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

#ifndef PROWS
#define PROWS 16
#endif
#ifndef PBLOCKS
#define PBLOCKS 1
#endif
#ifndef PPLANES
#define PPLANES 48
#endif
#ifndef PAHEAD
#define PAHEAD 3
#endif
constexpr int kWarp = 32;
constexpr int kRows = PROWS;
constexpr int kMostPlanes = PPLANES;

/// The outermost rows and threads only work out the sites that add to those inside.
constexpr int kInnerRows = kRows - 2;
template <int Width>
constexpr int kRimThreads = Width == 1 ? 2 : 1;
template <int Width>
constexpr int kInnerThreads = kWarp - 2 * kRimThreads<Width>;

template <int Width>
struct Shared {
  Lanes<Width> probe[3][kRows + 2][kWarp];
  /// For the row above and the row below: slopes and stiffnesses.
  Lanes<Width> passed[2][2][kRows][kWarp];
};

/// For a thread's voxels in a row, and the one on either side.
template <int Width>
struct RowSums {
  Response at[Width + 2];

  /// Takes what the neighbouring threads have for this one's first and last voxels.
  __device__ void takeFromNeighbours() {
    at[1].slope += __shfl_up_sync(~0U, at[Width + 1].slope, 1);
    at[1].stiffness += __shfl_up_sync(~0U, at[Width + 1].stiffness, 1);
    at[Width].slope += __shfl_down_sync(~0U, at[0].slope, 1);
    at[Width].stiffness += __shfl_down_sync(~0U, at[0].stiffness, 1);
  }

  __device__ Lanes<Width> slopes() const {
    return eachLane<Width>([&](int i) { return at[i + 1].slope; });
  }
  __device__ Lanes<Width> stiffnesses() const {
    return eachLane<Width>([&](int i) { return at[i + 1].stiffness; });
  }
  __device__ void add(const Lanes<Width> slope, const Lanes<Width> stiffness) {
    unroll<Width>([&](auto i) {
      at[i + 1].slope += slope[i];
      at[i + 1].stiffness += stiffness[i];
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

  __device__ void request(const formulas::Probe& probe, std::int64_t plane, std::int64_t later) {
    estimate = loadLanes<Width>(probe.estimate + plane + inPlane);
    previous = loadLanes<Width>(probe.previous + plane + inPlane);
    if (PAHEAD > 0 && later >= 0) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(probe.estimate + later + inPlane));
      asm volatile("prefetch.global.L2 [%0];" ::"l"(probe.previous + later + inPlane));
    }
  }

  __device__ Lanes<Width> arrived(const formulas::Probe& probe) const {
    return withMarksAsNan(probe.lead(estimate, previous));
  }
};

/// `rows` are the thread's own voxels in the plane before, the sites' own, and the plane after.
template <class Kind, int Width>
__device__ void addSites(Penalty::Term term, Triple<float> fineness, Lanes<Width>* const (&rows)[3],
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
        term, fineness, [&](Int3 at) { return voxels[at.z + 1][at.y + 1][at.x + i + 1]; },
        [&](auto index, Response share) {
          constexpr Int3 kAt = siteVoxel(decltype(index)::value);
          static_assert(kAt.z >= 0 || (kAt.x == 0 && kAt.y == 0), "Only its own is still open.");
          Response& sum = sums[kAt.z + 1][kAt.y + 1].at[kAt.x + i + 1];
          sum.slope += share.slope;
          sum.stiffness += share.stiffness;
        });
  });
}

template <int Width>
__global__ void __launch_bounds__(kWarp* kRows, PBLOCKS)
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
  int requested = wrapped(firstPlane - 2, grid.z);
  const auto request = [&] {
    const std::int64_t later =
        requested + PAHEAD < min(endPlane + 2, grid.z) ? (requested + PAHEAD) * planeSize : -1;
    own.request(job.probe, requested * planeSize, later);
    if (beyond != 0) {
      outer.request(job.probe, requested * planeSize, later);
    }
    requested = requested + 1 < grid.z ? requested + 1 : 0;
  };

  Lanes<Width>* rows[3];
  unroll<3>([&](auto i) { rows[i] = &shared.probe[i][row + 1][lane]; });
  RowSums<Width> sums[3][3]{};
  request();
#pragma unroll 1
  for (int z = firstPlane - 3; z <= endPlane; ++z) {
    // Plane z + 1 arrives, the sites of z add to three planes, and z - 1 is then complete.
    Lanes<Width>* const oldest = rows[0];
    rows[0] = rows[1];
    rows[1] = rows[2];
    rows[2] = oldest;
    *oldest = own.arrived(job.probe);
    if (beyond != 0) {
      oldest[beyond * kWarp] = outer.arrived(job.probe);
    }
    if (z < endPlane) {
      request();
    }
    if (z < firstPlane - 1) {
      continue;
    }
    __syncthreads();
    job.penalty.forEachTerm([&]<class Kind>(Kind, Penalty::Term term) {
      addSites<Kind, Width>(term, job.penalty.fineness, rows, sums);
    });
    if (writes && z > firstPlane) {
      const std::int64_t offset = (z - 1) * planeSize + own.inPlane;
      storeLanes(sums[0][1].slopes(), job.gradient + offset);
      if (job.curvature != nullptr) {
        storeLanes(sums[0][1].stiffnesses(), job.curvature + offset);
      }
    }
    unroll<3>([&](auto i) { sums[1][i].takeFromNeighbours(); });
    unroll<2>([&](auto side) {
      shared.passed[side][0][row][lane] = sums[1][2 * side].slopes();
      shared.passed[side][1][row][lane] = sums[1][2 * side].stiffnesses();
    });
    __syncthreads();
    sums[0][1] = sums[1][1];
    if (beyond == 0) {
      sums[0][1].add(shared.passed[0][0][row + 1][lane], shared.passed[0][1][row + 1][lane]);
      sums[0][1].add(shared.passed[1][0][row - 1][lane], shared.passed[1][1][row - 1][lane]);
    }
    unroll<3>([&](auto i) {
      sums[1][i] = sums[2][i];
      sums[2][i] = {};
    });
  }
}

template <int Width>
void launch(const PenaltySlopes& job, cudaStream_t stream) {
  constexpr int kEnoughBlocks = 256;
  constexpr int kFewestPlanes = 8;
  const auto divideUp = [](int count, int each) { return (count + each - 1) / each; };
  const int inPlane =
      divideUp(job.grid.x / Width, kInnerThreads<Width>) * divideUp(job.rows.y, kInnerRows);
  const int layers = max(divideUp(job.rows.z, kMostPlanes), kEnoughBlocks / inPlane);
  const int planes = max(divideUp(job.rows.z, layers), kFewestPlanes);
  check(cudaFuncSetAttribute(penaltyKernel<Width>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             sizeof(Shared<Width>)),
        "regularising");
  penaltyKernel<Width><<<dim3(inPlane, divideUp(job.rows.z, planes)), dim3(kWarp, kRows),
                         sizeof(Shared<Width>), stream>>>(job, planes);
  checkLaunch("regularising");
}

}  // namespace

void launchPenalty(const PenaltySlopes& slopes, cudaStream_t stream) {
  constexpr int kTuringSharedBytes = 64 * 1024;
  static_assert(PROWS > 16 || sizeof(Shared<4>) <= kTuringSharedBytes);
  slopes.grid.x % 4 == 0 ? launch<4>(slopes, stream) : launch<1>(slopes, stream);
}

}  // namespace limpid::gpu
