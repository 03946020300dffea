#include "core/solve/levels.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>

#include "core/base/errors.h"
#include "core/base/parallel.h"

namespace limpid {
namespace {

/// Below any camera's offset.
constexpr int kNearZero = 20;

struct Tally {
  double aboveBackground = 0;
  double highest = 0;
  std::int64_t nonFinite = 0;
  std::int64_t negative = 0;
  std::int64_t zero = 0;
  std::int64_t nearZero = 0;

  friend Tally operator+(const Tally& a, const Tally& b) {
    return {a.aboveBackground + b.aboveBackground,
            std::max(a.highest, b.highest),
            a.nonFinite + b.nonFinite,
            a.negative + b.negative,
            a.zero + b.zero,
            a.nearZero + b.nearZero};
  }
};

/// A row of short integers is summed as integers, which vectorise.
template <class T>
Tally tallyOf(std::span<const T> row, double background) {
  constexpr bool kShort = sizeof(T) <= 2;
  using Value = std::conditional_t<kShort, int, double>;
  const auto threshold = static_cast<Value>(kShort ? std::min(background, 1e6) : background);
  std::conditional_t<kShort, std::int64_t, double> sum = 0;
  Value highest = 0;
  int above = 0;
  int nonFinite = 0;
  int negative = 0;
  int zero = 0;
  int nearZero = 0;
  for (const T sample : row) {
    const Value value = isFiniteSample(sample) ? sample : 0;  // NOLINT(bugprone-signed-char-misuse)
    sum += value > threshold ? value : 0;
    above += value > threshold;
    highest = std::max(highest, value);
    nonFinite += !isFiniteSample(sample);
    negative += value < 0;
    zero += sample == 0;
    nearZero += (value > 0) & (value < kNearZero);
  }
  return {static_cast<double>(sum) - background * above,
          static_cast<double>(highest),
          nonFinite,
          negative,
          zero,
          nearZero};
}

/// Noise lets few voxels share the highest value, unless they were clipped there. Fewer are needed
/// at the ceiling of a whole number of bits.
template <class T>
bool isCeiling(double highest, std::int64_t count) {
  const bool allOnes = highest <= 65535 && highest == std::floor(highest) &&
                       std::has_single_bit(static_cast<unsigned>(highest) + 1);
  const bool ofType = highest == static_cast<double>(std::numeric_limits<T>::max());
  return highest >= 255 && count >= (ofType ? 1 : allOnes ? 2 : 10);
}

}  // namespace

Levels levelsAbove(const Volume& frame, Background background, std::stop_token stop) {
  const Index3 extent = frame.extent();
  const std::int64_t plane = extent.x * extent.y;
  return frame.visit([&]<class T>(std::span<const T> voxels) {
    std::vector<Tally> planes(extent.z);
    parallelFor(extent.z, [&](std::int64_t z) {
      throwIfCancelled(stop);
      for (std::int64_t row = z * plane; row < (z + 1) * plane; row += extent.x) {
        planes[z] = planes[z] + tallyOf(voxels.subspan(row, extent.x), background.counts);
      }
    });
    const Tally total = std::accumulate(planes.begin(), planes.end(), Tally());

    std::vector<std::int64_t> atHighest(extent.z);
    parallelFor(extent.z, [&](std::int64_t z) {
      if (planes[z].highest == total.highest) {
        atHighest[z] =
            std::ranges::count(voxels.subspan(z * plane, plane), static_cast<T>(total.highest));
      }
    });

    Levels levels{.background = background.counts,
                  .backgroundIsDoubtful = background.doubtful,
                  .hasSignal = total.aboveBackground > 0,
                  .nonFiniteVoxels = total.nonFinite,
                  .negativeVoxels = total.negative};
    if (levels.hasSignal) {
      levels.scale =
          total.aboveBackground / static_cast<double>(voxelCount(extent) - total.nonFinite);
    }
    if (const auto count = std::reduce(atHighest.begin(), atHighest.end());
        isCeiling<T>(total.highest, count)) {
      levels.saturation = total.highest;
      levels.saturatedVoxels = count;
    }
    // Zeros that were measured come with many ones and twos; interpolated edges add only a few.
    if (total.zero > voxelCount(extent) / 1000 && total.zero > 10 * total.nearZero &&
        total.highest >= kNearZero) {
      levels.filledVoxels = total.zero;
    }
    return levels;
  });
}

Levels measureLevels(const Volume& frame, std::optional<double> background, std::stop_token stop) {
  return levelsAbove(frame, background ? Background{*background} : estimateBackground(frame, stop),
                     stop);
}

}  // namespace limpid
