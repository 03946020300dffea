#include "gpu/resident/resident_kernels.h"

#include "core/image/blocks.h"
#include "gpu/runtime.h"

namespace limpid::gpu {
namespace {

constexpr int kWarp = 32;
constexpr int kWarps = 8;

template <class T>
__device__ T& sampleAt(const Strided& samples, Index3 at) {
  return *reinterpret_cast<T*>(samples.address(at));
}

/// A warp takes each row.
template <class Work>
__global__ void eachVoxelKernel(const Index3 extent, const Work work) {
  const std::int64_t row = std::int64_t{blockIdx.x} * kWarps + threadIdx.y;
  for (Index3 at{threadIdx.x, row % extent.y, row / extent.y}; at.x < extent.x && at.z < extent.z;
       at.x += kWarp) {
    work(at);
  }
}

template <class Work>
void forEachVoxel(Index3 extent, const Work& work, cudaStream_t stream) {
  eachVoxelKernel<<<divideUp(extent.y * extent.z, kWarps), dim3(kWarp, kWarps), 0, stream>>>(extent,
                                                                                             work);
  checkLaunch("working on an array");
}

template <class From, class To>
struct Copy {
  Strided from;
  Strided to;
  double offset;

  __device__ void operator()(Index3 at) const {
    const From value = sampleAt<From>(from, at);
    sampleAt<To>(to, at) = offset == 0 ? static_cast<To>(value) : static_cast<To>(value - offset);
  }
};

struct LeaveOut {
  Strided floats;
  const std::int64_t* pixels;

  __device__ void operator()(Index3 at) const {
    sampleAt<float>(floats, {pixels[at.x], 0, at.z}) = std::numeric_limits<float>::quiet_NaN();
  }
};

struct ScaleLight {
  Strided floats;
  const float* factors;
  float background;
  float ceiling;

  __device__ void operator()(Index3 at) const {
    auto& value = sampleAt<float>(floats, at);
    value = value >= ceiling ? value : (value - background) * factors[at.z] + background;
  }
};

/// A frame's voxels as floats.
template <class T>
struct Counts {
  Strided frame;

  __device__ float operator()(Index3 at) const {
    return static_cast<float>(sampleAt<T>(frame, at));
  }
};

template <class Tally>
__device__ Tally sumOfWarp(Tally tally) {
  constexpr std::size_t kWordBytes = sizeof(int);
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    auto words = __builtin_bit_cast(std::array<int, sizeof(Tally) / kWordBytes>, tally);
    for (int& word : words) {
      word = __shfl_down_sync(~0U, word, distance);
    }
    tally = tally + __builtin_bit_cast(Tally, words);
  }
  return tally;
}

/// A block takes each cell, and adds in a fixed order, so that results repeat.
template <int Warps, class Tally, class Adder, class T>
__global__ void scanKernel(const Scan<Tally> scan, const Adder adder, const Counts<T> counts) {
  const Index3 along = scan.counts;
  const Box box = boxOf(scan.stretches[blockIdx.x % along.x],
                        scan.stretches[along.x + blockIdx.x / along.x % along.y],
                        scan.stretches[along.x + along.y + blockIdx.x / along.x / along.y]);
  const auto width = static_cast<unsigned>(box.extent.x);
  const auto height = static_cast<unsigned>(box.extent.y);
  const auto voxels = static_cast<unsigned>(voxelCount(box.extent));
  Tally tally = adder.start(counts, box);
  for (unsigned i = threadIdx.x; i < voxels; i += Warps * kWarp) {
    adder.add(tally, counts, box,
              box.origin + Index3{i % width, i / width % height, i / width / height});
  }
  tally = sumOfWarp(tally);
  __shared__ double room[Warps][sizeof(Tally) / sizeof(double)];
  if (threadIdx.x % kWarp == 0) {
    new (room[threadIdx.x / kWarp]) Tally(tally);
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < Warps; ++warp) {
      tally = tally + *reinterpret_cast<const Tally*>(room[warp]);
    }
    scan.tallies[blockIdx.x] = tally;
  }
}

template <int Warps, class Tally, class Adder>
void runScan(const Scan<Tally>& scan, const Adder& adder) {
  visitSampleType(scan.frame.type, [&](auto zero) {
    scanKernel<Warps><<<voxelCount(scan.counts), Warps * kWarp, 0, scan.stream>>>(
        scan, adder, Counts<decltype(zero)>{scan.frame});
  });
  checkLaunch("measuring the camera");
}

template <class Tally>
struct FromNothing {
  template <class T>
  __device__ Tally start(const Counts<T>& /*counts*/, const Box& /*box*/) const {
    return {};
  }
};

struct AddRange : FromNothing<RangeTally> {
  template <class T>
  __device__ static bool startsRun(const Counts<T>& counts, Index3 at, int axis, float value) {
    const auto line = static_cast<int>(counts.frame.extent[axis]);
    const auto place = static_cast<int>(at[axis]);
    constexpr int kLength = RangeTally::kRunLength;
    const int length = line < kLength ? line : kLength;
    bool same = place % kLength == 0 && length >= RangeTally::kLeastRun && place + length <= line;
    for (int i = 1; same && i < length; ++i) {
      ++at[axis];
      same = counts(at) == value;
    }
    return same;
  }

  template <class T>
  __device__ void add(RangeTally& tally, const Counts<T>& counts, const Box& /*box*/,
                      Index3 at) const {
    const float value = counts(at);
    // Read at once, so that the warp does not wait for it again.
    const float next = counts({at.x + (at.x + 1 < counts.frame.extent.x ? 1 : 0), at.y, at.z});
    if (!(fabsf(value) <= FLT_MAX)) {
      ++tally.nonFinite;
      return;
    }
    const bool atSide = at.x == 0 || at.x == counts.frame.extent.x - 1;
    const bool run =
        value < tally.lowestRun && ((next == value && startsRun(counts, at, 0, value)) ||
                                    (atSide && startsRun(counts, at, 1, value)));
    tally = tally + RangeTally{value, value, run ? value : tally.lowestRun};
  }
};

struct AddTop : FromNothing<TopTally> {
  TopBands top;

  template <class T>
  __device__ void add(TopTally& tally, const Counts<T>& counts, const Box& /*box*/,
                      Index3 at) const {
    if (const float value = counts(at); value >= top.least && value <= top.highest) {
      tally.add(value, top);
    }
  }
};

struct AddLight : FromNothing<LightTally> {
  double background;

  template <class T>
  __device__ void add(LightTally& tally, const Counts<T>& counts, const Box& /*box*/,
                      Index3 at) const {
    const float value = counts(at);
    const double light = value - background;
    tally =
        tally + (fabsf(value) <= FLT_MAX
                     ? LightTally{light > 0 ? light : 0, value, value, 1, value < 0 ? 1 : 0, light}
                     : LightTally{.filled = value < 0 ? 1 : 0, .saturated = value > 0 ? 1 : 0});
  }
};

struct AddNoise {
  struct Responses {
    float squared;
    float rough;
    Triple<float> smooth;
  };

  template <class T>
  __device__ NoiseTally start(const Counts<T>& counts, const Box& box) const {
    const float first = counts(box.origin);
    return {.base = fabsf(first) <= FLT_MAX ? first : 0};
  }

  /// Filtered along the axes up to `Axis`. One that is too short is left alone.
  template <int Axis, class T>
  __device__ static Responses filtered(const Counts<T>& counts, Index3 at, float base) {
    if constexpr (Axis < 0) {
      const float value = counts(at) - base;
      return {value, value, {value, value, value}};
    } else {
      const Responses own = filtered<Axis - 1>(counts, at, base);
      if (counts.frame.extent[Axis] < 3) {
        return own;
      }
      Index3 step;
      step[Axis] = 1;
      const Responses before = filtered<Axis - 1>(counts, at - step, base);
      const Responses after = filtered<Axis - 1>(counts, at + step, base);
      const auto smooth = [&](int axis) {
        return (axis == Axis ? Taps::smooth() : Taps::rough())(
            before.smooth[axis], own.smooth[axis], after.smooth[axis]);
      };
      return {Taps::squared()(before.squared, own.squared, after.squared),
              Taps::rough()(before.rough, own.rough, after.rough),
              {smooth(0), smooth(1), smooth(2)}};
    }
  }

  template <class T>
  __device__ void add(NoiseTally& tally, const Counts<T>& counts, const Box& box, Index3 at) const {
    tally.addVoxel(at - box.origin, box.extent, counts(at),
                   counts({at.x > 0 ? at.x - 1 : 0, at.y, at.z}));
    const Responses all = filtered<2>(counts, at, tally.base);
    tally.addResponses(all.squared, all.rough, {all.smooth.x, all.smooth.y, all.smooth.z});
  }
};

struct FindLevel {
  const NoiseTally* tallies;
  std::int64_t count;
  Index3 block;
  double ceiling;
  double* levels;

  __device__ void operator()(Index3 at) const {
    const std::int64_t index = at.y * kWarp + at.x;
    if (index < count) {
      levels[index] =
          tallies[index].isUsable(block, ceiling) ? tallies[index].block().level : kInfinite;
    }
  }
};

/// A warp counts the blocks that go before each. For so few, that is quicker than launching a sort.
struct PlaceBlock {
  const NoiseTally* tallies;
  const double* levels;
  int count;
  NoiseBlock* sorted;

  __device__ void operator()(Index3 at) const {
    const auto own = static_cast<int>(at.y);
    const double level = levels[own];
    int before = 0;
    for (auto other = static_cast<int>(at.x); other < count; other += kWarp) {
      before += (other < own ? levels[other] <= level : levels[other] < level) ? 1 : 0;
    }
    before = sumOfWarp(before);
    if (at.x == 0) {
      sorted[before] = tallies[own].block();
      sorted[before].level = level;
    }
  }
};

}  // namespace

void sortBlocks(const NoiseTally* tallies, std::int64_t count, Index3 block, double ceiling,
                double* levels, NoiseBlock* sorted, cudaStream_t stream) {
  forEachVoxel({kWarp, divideUp(count, kWarp), 1},
               FindLevel{tallies, count, block, ceiling, levels}, stream);
  forEachVoxel({kWarp, count, 1}, PlaceBlock{tallies, levels, static_cast<int>(count), sorted},
               stream);
}

void copySamples(const Strided& from, const Strided& to, double offset, cudaStream_t stream) {
  visitSampleType(from.type, [&](auto zero) {
    using T = decltype(zero);
    if (to.type == from.type) {
      forEachVoxel(from.extent, Copy<T, T>{from, to, offset}, stream);
    } else {
      forEachVoxel(from.extent, Copy<T, float>{from, to, offset}, stream);
    }
  });
}

void leaveOutPixels(const Strided& floats, const std::int64_t* pixels, std::int64_t count,
                    cudaStream_t stream) {
  forEachVoxel({count, 1, floats.extent.z}, LeaveOut{floats, pixels}, stream);
}

void scaleLight(const Strided& floats, const float* factors, float background, float ceiling,
                cudaStream_t stream) {
  forEachVoxel(floats.extent, ScaleLight{floats, factors, background, ceiling}, stream);
}

void launchScan(const Scan<RangeTally>& scan) {
  runScan<kWarps>(scan, AddRange());
}

void launchScan(const Scan<TopTally>& scan, TopBands top) {
  runScan<kWarps>(scan, AddTop{{}, top});
}

void launchScan(const Scan<LightTally>& scan, double background) {
  runScan<kWarps>(scan, AddLight{{}, background});
}

void launchScan(const Scan<NoiseTally>& scan) {
  runScan<1>(scan, AddNoise());
}

}  // namespace limpid::gpu
