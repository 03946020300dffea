#include "core/solve/levels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "core/base/errors.h"
#include "core/base/parallel.h"

namespace limpid {
namespace {

/// As the solver sees it, in 32 bits.
template <class T>
bool isFinite(T value) {
  return std::is_integral_v<T> || std::abs(static_cast<double>(value)) <= 3.4e38;
}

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
      sum += isFinite(value) ? value : 0;
      count += isFinite(value) ? 1 : 0;
    }
  });
  return 2 * count >= voxelCount(block.extent) ? static_cast<double>(sum) / count
                                               : std::numeric_limits<double>::infinity();
}

/// The darkest thousandth of the block means: too high a background would erase dim signal.
template <class T>
double estimateBackground(std::span<const T> voxels, Index3 extent, std::stop_token stop) {
  const Index3 block = blockFor(extent);
  const Index3 blocks{extent.x / block.x, extent.y / block.y, extent.z / block.z};
  std::vector<double> means(voxelCount(blocks));
  parallelFor(blocks.z, [&](std::int64_t z) {
    throwIfCancelled(stop);
    forEachIndex({blocks.x, blocks.y, 1}, [&](Index3 at) {
      const Box box{{at.x * block.x, at.y * block.y, z * block.z}, block};
      means[linearIndex({at.x, at.y, z}, blocks)] = meanOf(voxels, extent, box);
    });
  });
  const auto low = means.begin() + std::ssize(means) / 1000;
  std::ranges::nth_element(means, low);
  return std::isfinite(*low) ? std::max(*low, 0.0) : 0;
}

struct Tally {
  double aboveBackground = 0;
  double highest = std::numeric_limits<double>::lowest();
  std::int64_t nonFinite = 0;
  std::int64_t negative = 0;
};

template <class T>
Tally tallyOf(std::span<const T> voxels, double background) {
  Tally tally;
  if constexpr (std::is_integral_v<T> && sizeof(T) <= 2) {
    // Integer sums vectorise; sums of doubles, which may not be reordered, do not.
    const auto threshold = static_cast<int>(std::min(background, 1e6));
    std::int64_t sum = 0;
    std::int64_t count = 0;
    T highest = std::numeric_limits<T>::lowest();
    for (const T value : voxels) {
      sum += value > threshold ? value : 0;
      count += value > threshold ? 1 : 0;
      tally.negative += std::is_signed_v<T> && value < 0 ? 1 : 0;
      highest = std::max(highest, value);
    }
    tally.aboveBackground = static_cast<double>(sum) - background * static_cast<double>(count);
    tally.highest = highest;
  } else {
    for (const T value : voxels) {
      const double finite = isFinite(value) ? static_cast<double>(value) : 0;
      tally.aboveBackground += std::max(finite - background, 0.0);
      tally.nonFinite += isFinite(value) ? 0 : 1;
      tally.negative += finite < 0 ? 1 : 0;
    }
  }
  return tally;
}

/// Cameras of 10 to 14 bits are stored in 16, so any value of all ones from 8 bits up may be the
/// ceiling; below the type's own, one voxel alone at that value is more likely chance.
template <class T>
void findSaturation(std::span<const T> voxels, double highest, Levels& levels) {
  if (highest < 255 || !std::has_single_bit(static_cast<std::uint64_t>(highest) + 1)) {
    return;
  }
  const std::int64_t count = std::ranges::count(voxels, static_cast<T>(highest));
  if (count > 1 || highest == static_cast<double>(std::numeric_limits<T>::max())) {
    levels.saturation = highest;
    levels.saturatedVoxels = count;
  }
}

}  // namespace

Levels measureLevels(const Volume& frame, std::optional<double> background, std::stop_token stop) {
  const Index3 extent = frame.extent();
  const std::int64_t plane = extent.x * extent.y;
  return frame.visit([&](auto voxels) {
    Levels levels{.background =
                      background ? *background : estimateBackground(voxels, extent, stop)};
    std::vector<Tally> planes(extent.z);
    parallelFor(extent.z, [&](std::int64_t z) {
      throwIfCancelled(stop);
      planes[z] = tallyOf(voxels.subspan(z * plane, plane), levels.background);
    });

    double light = 0;
    for (const Tally& tally : planes) {
      light += tally.aboveBackground;
      levels.nonFiniteVoxels += tally.nonFinite;
      levels.negativeVoxels += tally.negative;
    }
    levels.hasSignal = light > 0;
    if (levels.hasSignal) {
      levels.scale = light / static_cast<double>(voxelCount(extent) - levels.nonFiniteVoxels);
    }
    findSaturation(voxels, std::ranges::max(planes, {}, &Tally::highest).highest, levels);
    return levels;
  });
}

}  // namespace limpid
