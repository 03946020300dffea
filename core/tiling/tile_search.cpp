#include "core/tiling/tile_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/solve/fft_sizes.h"

namespace limpid {
namespace {

/// With less than the last of these, tiles would hardly resemble the whole.
constexpr std::array kHaloShares{1.0, 0.8, 0.65, 0.5, 0.4, 0.3, 0.22, 0.15};
constexpr double kMostSlowdown = 20;

Index3 narrowed(Index3 halo, double share) {
  for (const int axis : kAxes) {
    halo[axis] = static_cast<std::int64_t>(std::ceil(static_cast<double>(halo[axis]) * share));
  }
  return halo;
}

/// Longest first. They are round numbers, so that chunks and the levels of a pyramid divide them.
std::vector<std::int64_t> tileLengths(std::int64_t length, std::int64_t halo) {
  const std::int64_t least = roundUp(std::max<std::int64_t>(halo / 2, 8), 8);
  std::vector<std::int64_t> lengths{length};
  for (std::int64_t count = 2; lengths.back() > least; count += count / 8 + 1) {
    const std::int64_t even = (length + count - 1) / count;
    const std::int64_t round = std::max(roundUp(even, even > 160 ? 32 : even > 64 ? 16 : 8), least);
    if (round < lengths.back()) {
      lengths.push_back(round);
    }
  }
  return lengths;
}

Tiling tilingOf(const TileProblem& problem, Index3 tile, Index3 halo, bool lean) {
  Tiling tiling{
      .extent = problem.extent, .tile = tile, .streamed = true, .halo = halo, .lean = lean};
  problem.setWindow(tiling);
  return tiling;
}

std::optional<Tiling> quickestWith(Index3 halo, const TileProblem& problem) {
  const std::vector<std::int64_t> depths = tileLengths(problem.extent.z, halo.z);
  std::optional<Tiling> best;
  double bestSeconds = INFINITY;
  for (const bool lean : {false, true}) {
    for (const std::int64_t width : tileLengths(problem.extent.x, halo.x)) {
      for (const std::int64_t height : tileLengths(problem.extent.y, halo.y)) {
        const auto ofDepth = [&](std::int64_t depth) {
          return tilingOf(problem, {width, height, depth}, halo, lean);
        };
        const auto deepest = std::ranges::partition_point(
            depths, [&](std::int64_t depth) { return !problem.fits(ofDepth(depth)); });
        // The deepest that fits may just miss a quick length of transform.
        for (auto depth = deepest; depth != depths.end() && depth - deepest < 3; ++depth) {
          const Tiling tiling = ofDepth(*depth);
          if (const double seconds = problem.seconds(tiling);
              seconds < bestSeconds && problem.fits(tiling)) {
            best = tiling;
            bestSeconds = seconds;
          }
        }
      }
    }
  }
  return best;
}

}  // namespace

std::optional<Tiling> searchTiling(const TileProblem& problem) {
  const Tiling smallest = smallestTiling(problem);
  if (!problem.fits(smallest)) {
    return std::nullopt;
  }
  const double bearable =
      kMostSlowdown * problem.seconds(tilingOf(problem, problem.extent, problem.halo, false));
  std::optional<Tiling> found;
  for (const double share : kHaloShares) {
    found = quickestWith(narrowed(problem.halo, share), problem);
    if (found && problem.seconds(*found) <= bearable) {
      break;
    }
  }
  return found.value_or(smallest);
}

Tiling smallestTiling(const TileProblem& problem) {
  const Index3 halo = narrowed(problem.halo, kHaloShares.back());
  Index3 tile;
  for (const int axis : kAxes) {
    tile[axis] = tileLengths(problem.extent[axis], halo[axis]).back();
  }
  return tilingOf(problem, tile, halo, true);
}

}  // namespace limpid
