#include "core/camera/levels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/mapped.h"
#include "core/base/parallel.h"
#include "core/camera/flicker.h"
#include "core/camera/scans.h"

namespace limpid {
namespace {

/// Returns the sum of the finite voxels less the background. Each lane keeps its own totals, so
/// that the loop vectorises without changing the order of any sum.
double addLight(std::span<const float> row, double background, LightTally& tally) {
  constexpr std::size_t kLanes = 8;
  if (std::ranges::count_if(row, [](float v) { return std::abs(v) <= FLT_MAX; }) <
      std::ssize(row)) {
    std::vector<float> finite;
    std::ranges::copy_if(row, std::back_inserter(finite), [](float v) { return std::isfinite(v); });
    tally.filled += std::ranges::count(row, marks::kFill);
    tally.saturated += std::ranges::count(row, marks::kSaturated);
    return addLight(finite, background, tally);
  }
  std::array<double, kLanes> sums{};
  std::array<double, kLanes> sizes{};
  std::array<float, kLanes> lowest{};
  std::array<float, kLanes> highest{};
  lowest.fill(FLT_MAX);
  highest.fill(-FLT_MAX);
  const auto add = [&](std::size_t lane, float value) {
    sums[lane] += value - background;
    sizes[lane] += std::abs(value - background);
    lowest[lane] = value < lowest[lane] ? value : lowest[lane];
    highest[lane] = value > highest[lane] ? value : highest[lane];
  };
  std::size_t x = 0;
  for (; x + kLanes <= row.size(); x += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      add(lane, row[x + lane]);
    }
  }
  for (; x < row.size(); ++x) {
    add(0, row[x]);
  }
  const double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  const bool dipsBelowZero = std::ranges::min(lowest) < 0;
  tally.negative += dipsBelowZero ? std::ranges::count_if(row, [](float v) { return v < 0; }) : 0;
  tally = tally + LightTally{(std::accumulate(sizes.begin(), sizes.end(), 0.0) + sum) / 2,
                             std::ranges::min(lowest), std::ranges::max(highest), std::ssize(row)};
  return sum;
}

/// Adds a row that starts at `origin` to the regions of its plane.
void addRow(std::span<const float> row, Index3 origin, Index3 extent, double background,
            LightTally& tally, PlaneLight& plane) {
  constexpr std::int64_t kAlong = PlaneLight::kAlong;
  for (std::int64_t column = 0; column < kAlong; ++column) {
    const auto startOf = [&](std::int64_t index) {
      return std::clamp<std::int64_t>(extent.x * index / kAlong - origin.x, 0, std::ssize(row));
    };
    const std::int64_t region = origin.y * kAlong / extent.y * kAlong + column;
    const std::int64_t before = tally.finite;
    plane.sums[region] += addLight(
        row.subspan(startOf(column), startOf(column + 1) - startOf(column)), background, tally);
    plane.voxels[region] += tally.finite - before;
  }
}

LightTally lightOnHost(const FrameParts& frame, const Levels& levels, std::span<PlaneLight> planes,
                       std::int64_t& seen) {
  LightTally total;
  frame.forEach([&](const Volume& part, Index3 origin) {
    std::vector<LightTally> tallies(part.extent().z);
    forEachRow(part, frame.stop(), [&](std::span<float> row, Index3 at) {
      if (!levels.marked) {
        markRow(row, origin + at, levels.defects);
      }
      addRow(row, origin + at, frame.extent(), levels.background, tallies[at.z],
             planes[origin.z + at.z]);
    });
    total = std::accumulate(tallies.begin(), tallies.end(), total);
    seen += voxelCount(part.extent());
  });
  return total;
}

LightTally lightOnGpu(const Volume& frame, const Levels& levels, std::span<PlaneLight> planes,
                      std::int64_t& seen) {
  const std::vector<LightTally> regions =
      scanOnGpu(withMarks(frame, levels.marked ? Defects() : levels.defects), &CameraScans::light,
                planeRegions(frame.extent()), levels.background);
  const std::size_t each = regions.size() / planes.size();
  for (std::size_t i = 0; i < regions.size(); ++i) {
    planes[i / each].sums[i % each] = regions[i].net;
    planes[i / each].voxels[i % each] = regions[i].finite;
  }
  seen = voxelCount(frame.extent());
  return std::accumulate(regions.begin(), regions.end(), LightTally());
}

}  // namespace

Levels Levels::ofMeasuredCounts() const {
  Levels levels = *this;
  levels.marked = true;
  levels.lamp.clear();
  return levels;
}

Volume measuredCounts(const Volume& part, Index3 origin, const Levels& levels, Gaps gaps) {
  Volume counts = levels.marked ? toFloat(part) : markDefects(part, origin, levels.defects, gaps);
  if (levels.lamp.empty()) {
    return counts;
  }
  const auto background = static_cast<float>(levels.background);
  const auto ceiling = static_cast<float>(levels.ceiling.value_or(marks::kSaturated));
  const std::vector<float> factors = tabulated(counts.extent().z, [&](std::int64_t z) {
    return 1 / levels.lamp[wrapIndex(origin.z + z, std::ssize(levels.lamp))];
  });
  if (counts.resident()) {
    scanOnGpu(counts, &CameraScans::scalePlanes, factors, background, ceiling);
    return counts;
  }
  const std::int64_t size = counts.extent().x * counts.extent().y;
  parallelFor(counts.extent().z, [&](std::int64_t z) {
    const float factor = factors[z];
    for (float& value : counts.voxels().subspan(z * size, size)) {
      value = value >= ceiling ? value : (value - background) * factor + background;
    }
  });
  return counts;
}

void zeroFill(Volume& result, Index3 at, const Volume& counts, Index3 origin,
              const Levels& levels) {
  parallelFor(levels.filled ? result.extent().z : 0, [&](std::int64_t z) {
    // Whole rows, since the length of a run may decide.
    const std::int64_t width = result.extent().x;
    const Box rows{{0, at.y, at.z + z}, {counts.extent().x, result.extent().y, 1}};
    forEachRow(crop(counts, rows), {}, [&](std::span<float> row, Index3 start) {
      float* values = &result[{0, start.y, z}];
      // What denoising left out though it has a value is the rim of the fill.
      for (std::int64_t x = 0; x < width; ++x) {
        values[x] = std::isnan(values[x]) && std::isfinite(row[at.x + x]) ? 0 : values[x];
      }
      if (!levels.marked) {
        markRow(row, origin + rows.origin + start, levels.defects);
      }
      for (std::int64_t x = 0; x < width; ++x) {
        values[x] = row[at.x + x] == marks::kFill ? 0 : values[x];
      }
    });
  });
}

Levels withLightOf(const FrameParts& frame, Levels levels, bool findsFlicker) {
  std::vector<PlaneLight> planes(frame.extent().z);
  std::int64_t seen = 0;
  const LightTally total = frame.resident() && !levels.defects.fill
                               ? lightOnGpu(*frame.resident(), levels, planes, seen)
                               : lightOnHost(frame, levels, planes, seen);
  double above = total.above;
  std::int64_t measured = total.finite;
  if (levels.marked && total.saturated > 0 && total.finite > 0) {
    // Steps have changed the ceiling, but nothing that was measured is above it.
    levels.ceiling = std::nextafter(total.highest, marks::kSaturated);
    above += total.saturated * std::max(total.highest - levels.background, 0.0);
    measured += total.saturated;
  }
  levels.hasSignal = total.highest > levels.background && above > 0;
  levels.scale = levels.hasSignal ? above / static_cast<double>(measured) : 1;
  levels.lowest = total.finite > 0 ? total.lowest : 0;
  levels.negativeVoxels = total.negative;
  levels.filled = levels.marked ? total.filled > 0 : levels.defects.fill.has_value();
  levels.masked = total.finite < seen || levels.ceiling;
  if (findsFlicker && !frame.isSampled()) {
    levels.lamp = findFlicker(planes);
  }
  constexpr double kMostDeviations = 7;
  if (levels.basis == BackgroundBasis::EmptyArea &&
      total.highest - levels.background <= kMostDeviations * levels.darkNoise) {
    levels.basis = BackgroundBasis::Darkest;
  }
  return levels;
}

Levels plainLevels(const Volume& frame, double background, std::stop_token stop) {
  return withLightOf({frame, std::move(stop)},
                     {{.background = background, .noiseFloor = background}}, false);
}

}  // namespace limpid
