#include "core/camera/empty_area.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace limpid {
namespace {

using BlockRange = std::span<const NoiseBlock>;

double averageOver(BlockRange blocks, const auto& valueOf) {
  const auto value = [&](const NoiseBlock& block) { return std::invoke(valueOf, block); };
  return std::transform_reduce(blocks.begin(), blocks.end(), 0.0, std::plus(), value) /
         static_cast<double>(blocks.size());
}

BlockRange levelsBetween(BlockRange sorted, double low, double high) {
  return {std::ranges::lower_bound(sorted, low, {}, &NoiseBlock::level),
          std::ranges::upper_bound(sorted, high, {}, &NoiseBlock::level)};
}

double noiseOfLevels(BlockRange blocks) {
  return std::sqrt(averageOver(blocks, [](const NoiseBlock& b) { return b.twist * b.twist; }));
}

/// The standard deviation that the levels of `blocks` would have if they were empty.
double scatterIfEmpty(BlockRange blocks, std::optional<double> photon) {
  constexpr double kUnevenness = 0.15;  // Of a voxel's noise: rows and columns differ that much.
  const double noise = std::sqrt(averageOver(blocks, &NoiseBlock::ownVariance));
  return std::hypot(noiseOfLevels(blocks),
                    std::min(kUnevenness * noise, photon.value_or(noise) / 2));
}

struct Peak {
  BlockRange blocks;
  double level = 0;
};

/// Moves `peak` up the histogram of the levels, until it is the mean of those within its reach.
Peak climbed(Peak peak, BlockRange sorted, const auto& reachOf) {
  for (int round = 0; round < 50; ++round) {
    const double reach = reachOf(peak.blocks);
    const BlockRange next = levelsBetween(sorted, peak.level - reach, peak.level + reach);
    if (next.empty() || (next.data() == peak.blocks.data() && next.size() == peak.blocks.size())) {
      break;
    }
    const double first = next.front().level;
    peak = {next, first + averageOver(next, [&](const NoiseBlock& b) { return b.level - first; })};
  }
  return peak;
}

}  // namespace

std::optional<EmptyArea> findEmptyArea(std::span<const NoiseBlock> blocks,
                                       std::optional<double> photon) {
  constexpr std::int64_t kFewest = 6;
  constexpr double kLeastShare = 0.03;
  if (!std::ranges::is_sorted(blocks, {}, &NoiseBlock::level)) {
    std::vector<NoiseBlock> copy(blocks.begin(), blocks.end());
    std::ranges::stable_sort(copy, {}, &NoiseBlock::level);
    return findEmptyArea(copy, photon);
  }
  const BlockRange sorted = blocks;
  const std::int64_t count = std::ssize(sorted);
  if (count < kFewest) {
    return std::nullopt;
  }
  const BlockRange darkest = sorted.subspan(count / 500, std::max(count / 100, kFewest - 2));
  const Peak peak = climbed({darkest, darkest[darkest.size() / 2].level}, sorted,
                            [&](BlockRange nearby) { return 2 * scatterIfEmpty(nearby, photon); });
  const BlockRange area = peak.blocks;
  const double level = peak.level;
  const double scatter = scatterIfEmpty(area, photon);
  const auto members = static_cast<double>(area.size());
  const auto darker = static_cast<double>(
      std::ranges::lower_bound(sorted, level - 3.5 * scatter, {}, &NoiseBlock::level) -
      sorted.begin());
  const auto justAbove = static_cast<double>(
      levelsBetween(sorted, level - 2 * scatter, level + 6 * scatter).size() - area.size());
  // Blocks at like places on a slope are alike too.
  const auto tilted = static_cast<double>(std::ranges::count_if(
      area, [&](const NoiseBlock& block) { return block.tilt > 1.5 * scatter; }));
  if (tilted > 0.4 * members || members < std::max<double>(kLeastShare * count, kFewest) ||
      darker > 0.02 * members + 0.002 * count || justAbove > 0.7 * members) {
    return std::nullopt;
  }
  // The faintest light draws the mean up, and the top of the peak much less.
  const Peak top =
      climbed(peak, sorted, [reach = 2 * noiseOfLevels(area)](BlockRange) { return reach; });
  // Where much of it adjoins, the peak's dark side is the safer guide.
  constexpr double kMeanOfLowestQuarter = -1.27;  // In standard deviations.
  const double byDarkSide = averageOver(area.first(area.size() / 4 + 1), &NoiseBlock::level) -
                            kMeanOfLowestQuarter * noiseOfLevels(area);
  const double adjoining = std::clamp((justAbove / members - 0.1) / 0.15, 0.0, 1.0);
  EmptyArea empty{.level = std::lerp(top.level, std::min(top.level, byDarkSide), adjoining),
                  .levelError = 2 * scatter / std::sqrt(members),
                  .tolerance = 3 * scatter,
                  .variance = averageOver(area, &NoiseBlock::ownVariance),
                  .noise = std::sqrt(averageOver(area, &NoiseBlock::spread)),
                  .lowest = std::ranges::min(area, {}, &NoiseBlock::lowest).lowest,
                  .step = std::ranges::min(area, {}, &NoiseBlock::step).step,
                  .share = members / static_cast<double>(count)};
  const auto squaredDeviation = [&](const NoiseBlock& block) {
    return std::pow(block.ownVariance() - empty.variance, 2);
  };
  empty.varianceError = std::sqrt(averageOver(area, squaredDeviation) / members);
  return empty;
}

}  // namespace limpid
