#include "core/solve/background.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/base/errors.h"
#include "core/base/parallel.h"

namespace limpid {
namespace {

/// Large enough to average noise away, small enough to fit between the structures of a small stack.
Index3 blockFor(Index3 extent) {
  const auto side = [](std::int64_t length, std::int64_t most) {
    return std::clamp<std::int64_t>(length / 8, 1, most);
  };
  return {side(extent.x, 16), side(extent.y, 16), side(extent.z, 4)};
}

/// The mean of a block's finite voxels; infinite if fewer than half of them are.
template <class T>
double meanOf(std::span<const T> voxels, Index3 extent, const Box& block) {
  using Sum = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;
  Sum sum = 0;
  std::int64_t count = 0;
  forEachIndex({1, block.extent.y, block.extent.z}, [&](Index3 row) {
    for (const T value : voxels.subspan(linearIndex(block.origin + row, extent), block.extent.x)) {
      sum += isFiniteSample(value) ? value : 0;
      count += isFiniteSample(value) ? 1 : 0;
    }
  });
  return 2 * count >= voxelCount(block.extent) ? static_cast<double>(sum) / count
                                               : std::numeric_limits<double>::infinity();
}

double atRank(std::vector<double>& values, std::int64_t rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

}  // namespace

Background estimateBackground(const Volume& frame, std::stop_token stop) {
  BackgroundTally tally(frame.extent());
  tally.add(frame, {}, std::move(stop));
  return tally.result();
}

BackgroundTally::BackgroundTally(Index3 frameExtent)
    : block_(blockFor(frameExtent)),
      blocks_{frameExtent.x / block_.x, frameExtent.y / block_.y, frameExtent.z / block_.z} {}

void BackgroundTally::add(const Volume& part, Index3 origin, std::stop_token stop) {
  const Index3 extent = part.extent();
  const Index3 first{origin.x / block_.x, origin.y / block_.y, origin.z / block_.z};
  const Index3 blocks{extent.x / block_.x, extent.y / block_.y, extent.z / block_.z};
  std::vector<double> means(voxelCount(blocks));
  part.visit([&](auto voxels) {
    parallelFor(blocks.y * blocks.z, [&](std::int64_t row) {
      throwIfCancelled(stop);
      for (std::int64_t x = 0; x < blocks.x; ++x) {
        const Index3 corner{x * block_.x, row % blocks.y * block_.y, row / blocks.y * block_.z};
        means[row * blocks.x + x] = meanOf(voxels, extent, {corner, block_});
      }
    });
  });
  const std::int64_t stride = (voxelCount(blocks_) >> 19) | 1;
  forEachIndex(blocks, [&](Index3 at) {
    if (linearIndex(first + at, blocks_) % stride == 0) {
      sample_.push_back(means[linearIndex(at, blocks)]);
    }
  });
  darkest_.insert(darkest_.end(), means.begin(), means.end());
  if (const std::int64_t rank = voxelCount(blocks_) / 1000; std::ssize(darkest_) > rank) {
    atRank(darkest_, rank);
    darkest_.resize(rank + 1);
  }
}

Background BackgroundTally::result() {
  const double darkest = std::ranges::max(darkest_);
  if (!std::isfinite(darkest) || darkest <= 0) {
    return {};
  }
  // In an empty area the darkest blocks are alike, but for noise and a camera's unevenness.
  const double alike = 0.02 * darkest + 4 * std::sqrt(darkest / voxelCount(block_));
  return {.counts = darkest,
          .doubtful = atRank(sample_, std::ssize(sample_) / 10) > darkest + alike};
}

}  // namespace limpid
