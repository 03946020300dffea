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

double lowValue(std::vector<double>& values, int oneIn) {
  const auto low = values.begin() + std::ssize(values) / oneIn;
  std::ranges::nth_element(values, low);
  return *low;
}

}  // namespace

Background estimateBackground(const Volume& frame, std::stop_token stop) {
  const Index3 extent = frame.extent();
  const Index3 block = blockFor(extent);
  const Index3 blocks{extent.x / block.x, extent.y / block.y, extent.z / block.z};
  std::vector<double> means(voxelCount(blocks));
  frame.visit([&](auto voxels) {
    parallelFor(blocks.z, [&](std::int64_t z) {
      throwIfCancelled(stop);
      forEachIndex({blocks.x, blocks.y, 1}, [&](Index3 at) {
        const Box box{{at.x * block.x, at.y * block.y, z * block.z}, block};
        means[linearIndex({at.x, at.y, z}, blocks)] = meanOf(voxels, extent, box);
      });
    });
  });
  const double darkest = lowValue(means, 1000);
  if (!std::isfinite(darkest) || darkest <= 0) {
    return {};
  }
  // In an empty area the darkest blocks are alike, but for noise and a camera's unevenness.
  const double alike = 0.02 * darkest + 4 * std::sqrt(darkest / voxelCount(block));
  return {.counts = darkest, .doubtful = lowValue(means, 10) > darkest + alike};
}

}  // namespace limpid
