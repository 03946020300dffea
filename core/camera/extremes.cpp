#include "core/camera/extremes.h"

#include <algorithm>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/camera/scans.h"

namespace limpid {
namespace {

/// Looks at a line of `count` voxels, `stride` apart, a run's length at a time.
template <class T>
void addRuns(RangeTally& found, const T* line, std::int64_t count, std::int64_t stride) {
  const std::int64_t length = std::min(RangeTally::kRunLength, count);
  for (std::int64_t start = 0; length >= RangeTally::kLeastRun && start + length <= count;
       start += length) {
    const T* run = line + start * stride;
    if (run[0] != run[(length - 1) * stride] || !isFiniteSample(run[0]) ||
        found.lowestRun == static_cast<float>(run[0])) {
      continue;
    }
    std::int64_t same = 1;
    while (same < length && run[same * stride] == run[0]) {
      ++same;
    }
    if (same == length) {
      found.lowestRun = std::min(found.lowestRun, static_cast<float>(run[0]));
    }
  }
}

template <class T>
RangeTally rangeOfPlane(std::span<const T> plane, std::int64_t width) {
  RangeTally found;
  for (std::size_t first = 0; first < plane.size(); first += width) {
    T lowest = std::numeric_limits<T>::max();
    T highest = std::numeric_limits<T>::lowest();
    std::int64_t finite = 0;
    for (const T value : plane.subspan(first, width)) {
      lowest = isFiniteSample(value) ? std::min(lowest, value) : lowest;
      highest = isFiniteSample(value) ? std::max(highest, value) : highest;
      finite += isFiniteSample(value) ? 1 : 0;
    }
    found.nonFinite += width - finite;
    if (finite > 0) {
      found = found + RangeTally{static_cast<float>(lowest), static_cast<float>(highest)};
    }
    addRuns(found, &plane[first], width, 1);
  }
  // A margin at the side may be narrower than a run.
  for (const std::int64_t x : {std::int64_t{0}, width - 1}) {
    addRuns(found, &plane[x], std::ssize(plane) / width, width);
  }
  return found;
}

RangeTally rangeOfPart(const Volume& part, const std::stop_token& stop) {
  const Index3 extent = part.extent();
  const std::int64_t size = extent.x * extent.y;
  std::vector<RangeTally> ranges(extent.z);
  if (part.resident()) {
    ranges = scanOnGpu(part, &CameraScans::ranges, planeRegions(extent));
  } else {
    part.visit([&](auto voxels) {
      parallelFor(extent.z, [&](std::int64_t z) {
        throwIfCancelled(stop);
        ranges[z] = rangeOfPlane(voxels.subspan(z * size, size), extent.x);
      });
    });
  }
  return std::accumulate(ranges.begin(), ranges.end(), RangeTally());
}

}  // namespace

Extremes findExtremes(const FrameParts& frame) {
  Extremes found;
  RangeTally all;
  frame.forEach([&](const Volume& part, Index3 origin) {
    found.highestOfType = visitSampleType(
        part.type(), []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
    const RangeTally range = rangeOfPart(part, frame.stop());
    all = all + range;
    found.parts.push_back({{origin, part.extent()}, range.highest});
  });
  found.lowest = all.lowest;
  found.highest = all.highest;
  found.nonFinite = all.nonFinite;
  found.lowestRun = all.lowestRun < kInfinite ? std::optional(all.lowestRun) : std::nullopt;
  return found;
}

}  // namespace limpid
