#include "core/camera/saturation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/camera/defects.h"
#include "core/camera/scans.h"

namespace limpid {
namespace {

/// A tally for each plane.
std::vector<TopTally> topsOnHost(const Volume& part, Index3 origin, const FrameParts& frame,
                                 const TopBands& top, std::span<const std::int64_t> hotPixels) {
  std::vector<TopTally> planes(part.extent().z);
  forEachRow(part, frame.stop(), [&](std::span<float> row, Index3 at) {
    if (std::ranges::count_if(row, [&](float value) { return value >= top.least; }) == 0) {
      return;
    }
    const std::int64_t first = (origin.y + at.y) * frame.extent().x + origin.x;
    for (std::int64_t x = 0; x < std::ssize(row); ++x) {
      if (row[x] >= top.least && row[x] <= top.highest &&
          !std::ranges::binary_search(hotPixels, first + x)) {
        planes[at.z].add(row[x], top);
      }
    }
  });
  return planes;
}

std::vector<TopTally> topsOnGpu(const Volume& frame, const TopBands& top,
                                std::span<const std::int64_t> hotPixels) {
  const Defects hot{.extent = frame.extent(), .hotPixels = {hotPixels.begin(), hotPixels.end()}};
  return scanOnGpu(withMarks(frame, hot), &CameraScans::tops, planeRegions(frame.extent()), top);
}

bool isAllOnes(double value) {
  return value >= 255 && value <= 65535 && value == std::floor(value) &&
         std::has_single_bit(static_cast<unsigned>(value) + 1);
}

}  // namespace

std::optional<Saturation> findSaturation(const FrameParts& frame, const Extremes& extremes,
                                         std::span<const std::int64_t> hotPixels) {
  const float highest = extremes.highest;
  // The highest of a few photons is shared by chance.
  constexpr float kFewCounts = 16;
  const float range = highest - extremes.lowest;
  if (range <= 0 ||
      (range < kFewCounts && range == std::floor(range) && highest == std::floor(highest))) {
    return std::nullopt;
  }
  // A dark frame that was subtracted has spread the ceiling by its own noise.
  const float band = highest / 400 - extremes.lowest / 400;
  const TopBands bands{highest, band};
  TopTally top;
  const auto tally = [&](const Volume& part, Index3 origin) {
    const std::vector<TopTally> tops = frame.resident()
                                           ? topsOnGpu(part, bands, hotPixels)
                                           : topsOnHost(part, origin, frame, bands, hotPixels);
    top = std::accumulate(tops.begin(), tops.end(), top);
  };
  frame.forEach(tally, [&](const Box& box) {
    return std::ranges::find(extremes.parts, box, &Extremes::OfPart::box)->highest >= bands.least;
  });

  // With nothing on the way up to it, a large level area is the flat top of a drawn shape.
  constexpr std::int64_t kMostInSteepSpots = 64;
  if (top.atNext == 0 && top.inBand > kMostInSteepSpots) {
    return std::nullopt;
  }
  const bool fullScale = top.highest >= (highest == extremes.highestOfType ? 1 : 2);
  const bool sharpPile = top.highest >= 4 && top.highest > 2 * top.atNext &&
                         top.highest > 2 * (top.inBand - top.highest) &&
                         4 * top.highest > top.underBand;
  if (sharpPile || (fullScale && (isAllOnes(highest) || highest == extremes.highestOfType))) {
    return Saturation{highest, top.highest};
  }
  if (top.inBand >= 6 && top.inBand > top.underBand && top.inBand > 2 * top.atNext) {
    return Saturation{highest - band, top.inBand};
  }
  return std::nullopt;
}

}  // namespace limpid
