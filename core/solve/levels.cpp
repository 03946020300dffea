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

using Tally = LevelTally::Sums;

Tally combined(const Tally& a, const Tally& b) {
  return {a.aboveBackground + b.aboveBackground,
          std::min(a.lowest, b.lowest),
          std::max(a.highest, b.highest),
          a.nonFinite + b.nonFinite,
          a.negative + b.negative,
          a.zero + b.zero,
          a.nearZero + b.nearZero};
}

/// A row of short integers is summed as integers, which vectorise.
template <class T>
Tally tallyOf(std::span<const T> row, double background) {
  constexpr bool kShort = sizeof(T) <= 2;
  using Value = std::conditional_t<kShort, int, double>;
  const auto threshold = static_cast<Value>(kShort ? std::min(background, 1e6) : background);
  std::conditional_t<kShort, std::int64_t, double> sum = 0;
  Value lowest = 0;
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
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    nonFinite += !isFiniteSample(sample);
    negative += value < 0;
    zero += sample == 0;
    nearZero += (value > 0) & (value < kNearZero);
  }
  return {static_cast<double>(sum) - background * above,
          static_cast<double>(lowest),
          static_cast<double>(highest),
          nonFinite,
          negative,
          zero,
          nearZero};
}

/// Noise lets few voxels share the highest value, unless they were clipped there. Fewer are needed
/// at the ceiling of a whole number of bits.
bool isCeiling(double highest, std::int64_t count, bool ofType) {
  const bool allOnes = highest <= 65535 && highest == std::floor(highest) &&
                       std::has_single_bit(static_cast<unsigned>(highest) + 1);
  return highest >= 255 && count >= (ofType ? 1 : allOnes ? 2 : 10);
}

}  // namespace

void LevelTally::add(const Volume& part, std::stop_token stop) {
  const Index3 extent = part.extent();
  const std::int64_t plane = extent.x * extent.y;
  part.visit([&]<class T>(std::span<const T> voxels) {
    std::vector<Tally> planes(extent.z);
    parallelFor(extent.z, [&](std::int64_t z) {
      throwIfCancelled(stop);
      for (std::int64_t row = z * plane; row < (z + 1) * plane; row += extent.x) {
        planes[z] = combined(planes[z], tallyOf(voxels.subspan(row, extent.x), background_.counts));
      }
    });
    const Tally total = std::accumulate(planes.begin(), planes.end(), sums_, combined);

    std::vector<std::int64_t> atHighest(extent.z);
    parallelFor(extent.z, [&](std::int64_t z) {
      if (planes[z].highest == total.highest) {
        atHighest[z] =
            std::ranges::count(voxels.subspan(z * plane, plane), static_cast<T>(total.highest));
      }
    });
    atHighest_ = std::reduce(atHighest.begin(), atHighest.end(),
                             total.highest == sums_.highest ? atHighest_ : 0);
    highestOfType_ = static_cast<double>(std::numeric_limits<T>::max());
    sums_ = total;
  });
  voxels_ += voxelCount(extent);
}

Levels LevelTally::result() const {
  Levels levels{.background = background_.counts,
                .backgroundIsDoubtful = background_.doubtful,
                .hasSignal = sums_.aboveBackground > 0,
                .nonFiniteVoxels = sums_.nonFinite,
                .negativeVoxels = sums_.negative,
                .lowest = sums_.lowest};
  if (levels.hasSignal) {
    levels.scale = sums_.aboveBackground / static_cast<double>(voxels_ - sums_.nonFinite);
  }
  if (isCeiling(sums_.highest, atHighest_, sums_.highest == highestOfType_)) {
    levels.saturation = sums_.highest;
    levels.saturatedVoxels = atHighest_;
  }
  // Zeros that were measured come with many ones and twos; interpolated edges add only a few.
  if (sums_.zero > voxels_ / 1000 && sums_.zero > 10 * sums_.nearZero &&
      sums_.highest >= kNearZero) {
    levels.filledVoxels = sums_.zero;
  }
  return levels;
}

Levels levelsAbove(const Volume& frame, Background background, std::stop_token stop) {
  LevelTally tally(background);
  tally.add(frame, std::move(stop));
  return tally.result();
}

Levels measureLevels(const Volume& frame, std::optional<double> background, std::stop_token stop) {
  return levelsAbove(frame, background ? Background{*background} : estimateBackground(frame, stop),
                     stop);
}

}  // namespace limpid
