// A block makes kRun lines of kColumns voxels. Each thread filters one column along y or z in its
// registers; the block then filters along x in shared memory. So two axes cost one pass.

#include "gpu/ops/kernels.h"
#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kRun = 16;
constexpr int kColumns = 256;
constexpr int kHalo = 32;  ///< A kernel along x that reaches further is taken in several parts.
constexpr int kThreads = kColumns + kHalo;
constexpr int kTapsAtOnce = 9;
constexpr int kFilterRegisters = 56;  ///< Leaves room for four blocks, where a GPU allows so many.

/// A volume as lines along x, which are numbered along the filtered axis and across it.
template <class Float>
struct Sheets {
  Float* voxels;
  std::int64_t along;
  std::int64_t across;

  Sheets(const DeviceVolume& volume, int axis)
      : voxels(volume.voxels),
        along(axis == 1 ? volume.extent.x : offsetOf({0, 0, 1}, volume.extent)),
        across(axis == 2 ? volume.extent.x : offsetOf({0, 0, 1}, volume.extent)) {}
};

struct FilterJob {
  Sheets<const float> from;
  Sheets<float> to;
  int width;
  int lines;
  LineTables alongAxis;
  LineTables alongX;  ///< At most kHalo + 1 taps.
  bool adds;          ///< To what the earlier taps gave.
};

/// `sums` += the column's outputs from the line `first` on.
__device__ __forceinline__ void slide(const FilterJob& job, const float* column, int first,
                                      float (&sums)[kRun]) {
  const LineTables& tables = job.alongAxis;
  const int needed = smaller(kRun, job.lines - first) + tables.taps - 1;
  const auto input = [&](int i) {
    const int source = i < needed ? __ldg(tables.sources + first + i) : -1;
    return source < 0 ? 0 : __ldg(column + source * job.from.along);
  };
  float window[kRun - 1 + kTapsAtOnce];
#pragma unroll
  for (int i = 0; i < kRun - 1; ++i) {
    window[kTapsAtOnce + i] = input(i);
  }
  for (int done = 0; done < tables.taps; done += kTapsAtOnce) {
#pragma unroll
    for (int i = 0; i < kRun - 1 + kTapsAtOnce; ++i) {
      window[i] = i < kRun - 1 ? window[i + kTapsAtOnce] : input(done + i);
    }
#pragma unroll
    for (int tap = 0; tap < kTapsAtOnce; ++tap) {
      if (done + tap < tables.taps) {
        const float weight = __ldg(tables.weights + done + tap);
#pragma unroll
        for (int i = 0; i < kRun; ++i) {
          sums[i] += weight * window[tap + i];
        }
      }
    }
  }
}

__global__ __maxnreg__(kFilterRegisters) void filterKernel(const FilterJob job) {
  __shared__ float tile[kRun][kThreads];
  const unsigned tilesAlongX = tilesOf(job.width, kColumns);
  const unsigned runs = tilesOf(job.lines, kRun);
  const int thread = threadIdx.x;
  const int x = blockIdx.x % tilesAlongX * kColumns + thread;
  const int first = blockIdx.x / tilesAlongX % runs * kRun;
  const int sheet = blockIdx.x / tilesAlongX / runs;
  const int taps = job.alongX.taps;

  float sums[kRun] = {};
  const bool needed = thread < kColumns + taps - 1 && x < job.width + taps - 1;
  if (const int source = needed ? __ldg(job.alongX.sources + x) : -1; source >= 0) {
    slide(job, job.from.voxels + sheet * job.from.across + source, first, sums);
  }
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    tile[i][thread] = sums[i];
    sums[i] = 0;
  }
  __syncthreads();
  if (thread >= kColumns || x >= job.width) {
    return;
  }
  for (int tap = 0; tap < taps; ++tap) {
    const float weight = __ldg(job.alongX.weights + tap);
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      sums[i] += weight * tile[i][thread + tap];
    }
  }
  float* to = job.to.voxels + sheet * job.to.across + first * job.to.along + x;
#pragma unroll
  for (int i = 0; i < kRun; ++i, to += job.to.along) {
    if (first + i < job.lines) {
      *to = measuredOrNan(job.adds ? sums[i] + *to : sums[i]);
    }
  }
}

}  // namespace

void launchFilter(const DeviceVolume& from, const DeviceVolume& to, int axis, LineTables alongAxis,
                  LineTables alongX, cudaStream_t stream) {
  FilterJob job{{from, axis}, {to, axis}, to.extent.x, to.extent[axis], alongAxis};
  const std::int64_t blocks =
      voxelCount({tilesOf(job.width, kColumns), tilesOf(job.lines, kRun), to.extent[3 - axis]});
  for (int done = 0; done < alongX.taps; done += job.alongX.taps) {
    job.alongX = {alongX.weights + done, alongX.sources + done,
                  smaller(kHalo + 1, alongX.taps - done)};
    job.adds = done > 0;
    filterKernel<<<blocks, kThreads, 0, stream>>>(job);
    checkLaunch("filtering");
  }
}

}  // namespace limpid::gpu
