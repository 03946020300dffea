#include "core/camera/hot_pixels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/camera/defects.h"
#include "core/image/blocks.h"

namespace limpid {
namespace {

/// How far around a pixel its like are looked at.
constexpr std::int64_t kNearby = 4;
constexpr std::int64_t kSlabs = 4;
constexpr double kMedianToDeviation = 1.48;

/// Evenly spread groups of neighbouring planes, which are cheap to read together.
std::vector<Box> slabsOf(Box area, std::int64_t planes) {
  constexpr std::int64_t kDepth = 4;
  std::vector<Box> slabs;
  for (std::int64_t slab = 0; slab < kSlabs; ++slab) {
    const bool all = planes <= kSlabs * kDepth;
    area.origin.z = all ? planes * slab / kSlabs : (planes - kDepth) * slab / (kSlabs - 1);
    area.extent.z = all ? planes * (slab + 1) / kSlabs - area.origin.z : kDepth;
    if (!area.empty()) {
      slabs.push_back(area);
    }
  }
  return slabs;
}

/// It is exact on a slope, and passes over one neighbour that is hot too. NaN if any is.
float middleOf(float a, float b, float c, float d) {
  const float low = std::max(std::min(a, b), std::min(c, d));
  const float high = std::min(std::max(a, b), std::max(c, d));
  return (low + high) / 2 + (a + b + c + d) * 0;
}

double middleOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// Some planes of one area of the frame.
class Area {
 public:
  Area(const FrameParts& frame, const std::optional<Fill>& fill, const Box& box)
      : extent_{box.extent.x, box.extent.y, 1}, excess_(extent_) {
    const Defects defects{.extent = frame.extent(), .fill = fill};
    for (const Box& slab : slabsOf(box, frame.extent().z)) {
      slabs_.push_back(markDefects(frame.read(slab), slab.origin, defects, Gaps::Inferred));
    }
    Volume mean(extent_);
    parallelFor(extent_.y, [&](std::int64_t y) { averageRow(y, mean); });
    parallelFor(extent_.y, [&](std::int64_t y) {
      for (Index3 at{0, y, 0}; at.x < extent_.x; ++at.x) {
        excess_[at] = excessAt(mean, at);
      }
    });
  }

  bool isBlank() const {
    return std::ranges::none_of(excess_.voxels(), [](float value) { return std::abs(value) > 0; });
  }

  /// The hot ones among the pixels of `tile`.
  std::vector<Index3> hotIn(const Box& tile, const HotPixelSearch& search) const {
    std::vector<float> sizes;
    forEachIndex(tile.extent, [&](Index3 at) {
      if (const float size = std::abs(excess_[tile.origin + at]); std::isfinite(size)) {
        sizes.push_back(size);
      }
    });
    std::vector<Index3> hot;
    if (sizes.empty()) {
      return hot;
    }
    std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
    const double usual = sizes[sizes.size() / 2];
    forEachIndex(tile.extent, [&](Index3 at) {
      if (at = tile.origin + at;
          excess_[at] > search.threshold * usual && isHot(at, search, kMedianToDeviation * usual)) {
        hot.push_back(at);
      }
    });
    return hot;
  }

 private:
  void averageRow(std::int64_t y, Volume& mean) const {
    std::vector<float> sums(extent_.x);
    std::vector<float> counts(extent_.x);
    for (const Volume& slab : slabs_) {
      for (std::int64_t z = 0; z < slab.extent().z; ++z) {
        const float* row = &slab.voxels()[linearIndex({0, y, z}, slab.extent())];
        for (std::int64_t x = 0; x < extent_.x; ++x) {
          const bool measured = std::abs(row[x]) <= FLT_MAX;
          sums[x] += measured ? row[x] : 0;
          counts[x] += measured ? 1 : 0;
        }
      }
    }
    std::ranges::transform(sums, counts, &mean[{0, y, 0}], std::divides());
  }

  /// The area is mirrored at its edges.
  float neighbour(const Volume& plane, Index3 at, int dx, int dy) const {
    const auto within = [](std::int64_t position, int step, std::int64_t length) {
      return position + step < 0 || position + step >= length ? position - step : position + step;
    };
    return plane[{within(at.x, dx, extent_.x), within(at.y, dy, extent_.y), at.z}];
  }

  float beside(const Volume& plane, Index3 at) const {
    return middleOf(neighbour(plane, at, -1, 0), neighbour(plane, at, 1, 0),
                    neighbour(plane, at, 0, -1), neighbour(plane, at, 0, 1));
  }

  float excessAt(const Volume& plane, Index3 at) const { return plane[at] - beside(plane, at); }

  /// How far the nearest neighbours stand above the diagonal ones.
  float shoulderAt(const Volume& plane, Index3 at) const {
    return beside(plane, at) - middleOf(neighbour(plane, at, -1, -1), neighbour(plane, at, 1, 1),
                                        neighbour(plane, at, 1, -1), neighbour(plane, at, -1, 1));
  }

  /// The standard deviation of the excess nearby: noise, the camera's fixed pattern and detail.
  double usualExcess(Index3 centre) const {
    constexpr Index3 kReach{kNearby, kNearby, 0};
    const Box around =
        intersection({centre - kReach, kReach + kReach + Index3{1, 1, 1}}, wholeBox(extent_));
    std::vector<float> sizes;
    forEachIndex(around.extent, [&](Index3 at) {
      if (at = around.origin + at; at != centre && std::isfinite(excess_[at])) {
        sizes.push_back(std::abs(excess_[at]));
      }
    });
    // The largest may be hot too. The mean of the rest is 0.72 standard deviations.
    std::ranges::sort(sizes);
    const std::int64_t kept = std::ssize(sizes) * 19 / 20;
    return std::reduce(sizes.begin(), sizes.begin() + kept, 0.0) / kept / 0.72;
  }

  /// `quiet` is the standard deviation of the excess in the tile, where that has no detail.
  bool isHot(Index3 at, const HotPixelSearch& search, double quiet) const {
    std::vector<double> excesses;
    double least = std::numeric_limits<double>::infinity();  // Of the slabs' means.
    double shoulder = 0;
    bool wholeCounts = true;
    for (const Volume& slab : slabs_) {
      const std::size_t first = excesses.size();
      for (at.z = 0; at.z < slab.extent().z; ++at.z) {
        if (const float lift = shoulderAt(slab, at); std::isfinite(lift + slab[at])) {
          excesses.push_back(excessAt(slab, at));
          shoulder += lift;
          wholeCounts = wholeCounts && slab[at] == std::floor(slab[at]);
        }
      }
      if (const std::span own = std::span(excesses).subspan(first); !own.empty()) {
        least = std::min(least, std::reduce(own.begin(), own.end()) / std::ssize(own));
      }
    }
    if (std::ssize(excesses) < search.fewestPlanes) {
      return false;
    }
    const auto planes = static_cast<double>(excesses.size());
    const double excess = middleOf(excesses);
    for (double& each : excesses) {
      each = std::abs(each - excess);
    }
    // A few photons in a dark area are no sign of anything.
    const double counting = wholeCounts ? 1 / std::sqrt(planes) : 0;
    const double noise = std::max(usualExcess({at.x, at.y, 0}), counting);
    const double planeNoise = std::max(quiet, counting) * std::sqrt(planes);
    const bool steady = least > excess / 2 && middleOf(excesses) < excess / 12 + 1.2 * planeNoise;
    // Even a spot with a sigma of half a pixel has shoulders of an eighth of its excess.
    const bool sharp =
        std::abs(shoulder) / planes < excess / 16 + 2 * std::min(noise, 2 * quiet + counting);
    // The rings of a spot change little over a few planes.
    const double caution = search.fewestPlanes > 1 ? std::max(1.0, 10 / planes) : 1;
    return steady && sharp && excess > caution * search.threshold * noise;
  }

  Index3 extent_;
  std::vector<Volume> slabs_;
  Volume excess_;  ///< Of the mean of the planes.
};

/// Of the frame's planes, so much is looked at in one go.
Index3 areaExtent(const FrameParts& frame) {
  constexpr std::int64_t kMostPixels = 1 << 20;
  constexpr std::int64_t kLeastSide = 64;
  const Index3 most = frame.most();
  // Sixteen planes of floats take no more memory than two parts.
  const std::int64_t pixels = std::min(kMostPixels, voxelCount(most) / 16);
  const std::int64_t width = std::max(most.x, kLeastSide);
  return {width, std::max(std::min(pixels / width, most.y), kLeastSide), 1};
}

}  // namespace

std::optional<PixelList> findHotPixels(const FrameParts& frame, const std::optional<Fill>& fill,
                                       const HotPixelSearch& search) {
  constexpr Index3 kMargin{kNearby + 1, kNearby + 1, 0};
  constexpr Index3 kTile{16, 16, 1};
  const Index3 extent = frame.extent();
  if (!frame.hasWholePlanes() || extent.z < search.fewestPlanes ||
      std::min(extent.x, extent.y) < 3) {
    return std::nullopt;
  }
  const Box plane = wholeBox({extent.x, extent.y, 1});
  const Blocks areas(plane, scaled(dividedUp(areaExtent(frame), kTile), kTile));
  PixelList pixels;
  bool blank = true;
  for (std::int64_t index = 0; index < areas.count(); ++index) {
    throwIfCancelled(frame.stop());
    const Box inner = areas.part(index);
    const Box box = intersection({inner.origin - kMargin, inner.extent + kMargin + kMargin}, plane);
    const Area area(frame, fill, box);
    blank = blank && area.isBlank();
    const Blocks tiles(inner, kTile);
    std::vector<std::vector<Index3>> found(tiles.count());
    parallelFor(tiles.count(), [&](std::int64_t number) {
      const Box tile = tiles.part(number);
      found[number] = area.hotIn({tile.origin - box.origin, tile.extent}, search);
    });
    for (const std::vector<Index3>& inTile : found) {
      for (const Index3 at : inTile) {
        pixels.push_back(linearIndex(box.origin + at, extent));
      }
    }
  }
  std::ranges::sort(pixels);
  return blank ? std::nullopt : std::optional(pixels);
}

}  // namespace limpid
