#include "ui/picture/patch.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/image/blocks.h"

namespace limpid::ui {
namespace {

constexpr Index3 kLargestOverview{192, 192, 96};

/// Each voxel is the brightest of those it stands for, which is what a projection would show.
Volume reduce(const Volume& volume, Index3 reducedExtent, const std::stop_token& stop) {
  const Index3 extent = volume.extent();
  const auto first = [&](int axis, std::int64_t index) {
    return index * extent[axis] / reducedExtent[axis];
  };
  Volume reduced(reducedExtent);
  volume.visit([&]<class T>(std::span<const T> voxels) {
    parallelFor(reducedExtent.y * reducedExtent.z, [&](std::int64_t index) {
      throwIfCancelled(stop);
      const Index3 row{0, index % reducedExtent.y, index / reducedExtent.y};
      std::vector<T> brightest(extent.x, std::numeric_limits<T>::lowest());
      for (std::int64_t z = first(2, row.z); z < first(2, row.z + 1); ++z) {
        for (std::int64_t y = first(1, row.y); y < first(1, row.y + 1); ++y) {
          std::ranges::transform(brightest, voxels.subspan(linearIndex({0, y, z}, extent)),
                                 brightest.begin(), [](T a, T b) { return std::max(a, b); });
        }
      }
      float* to = &reduced[row];
      for (std::int64_t x = 0; x < reducedExtent.x; ++x) {
        to[x] =
            *std::max_element(brightest.begin() + first(0, x), brightest.begin() + first(0, x + 1));
      }
    });
  });
  return reduced;
}

}  // namespace

Box Patch::box() const {
  return {origin, scaled(voxels->extent(), step)};
}

Patch summarisedPatch(Frame frame, Index3 origin, std::shared_ptr<const Volume> voxels,
                      const std::stop_token& stop) {
  const Index3 reduced =
      intersection(wholeBox(voxels->extent()), wholeBox(kLargestOverview)).extent;
  Patch patch{.frame = frame, .origin = origin};
  patch.histogram = std::make_shared<Histogram>(measureHistogram(*voxels));
  patch.overview = reduced == voxels->extent() && voxels->type() == SampleType::Float32
                       ? voxels
                       : std::make_shared<Volume>(reduce(*voxels, reduced, stop));
  patch.voxels = std::move(voxels);
  return patch;
}

const Patch* findPatch(const Picture& picture, Frame frame) {
  const auto found = std::ranges::find(picture, frame, &Patch::frame);
  return found == picture.end() ? nullptr : &*found;
}

const Patch* findSlice(const Picture& picture, Frame frame, int normal, std::int64_t position) {
  const Patch* best = nullptr;
  std::int64_t most = 0;
  for (const Patch& patch : picture) {
    const Box shared = intersection(patch.box(), sliceOf(patch.box(), normal, position));
    const std::int64_t worth = patch.isBackdrop ? 1 : 2 * voxelCount(shared.extent);
    if (patch.frame == frame && patch.normal.value_or(normal) == normal && worth > most) {
      best = &patch;
      most = worth;
    }
  }
  return best;
}

std::optional<double> valueAt(const Picture& picture, Frame frame, Index3 at) {
  for (const Patch& patch : picture) {
    if (patch.frame == frame && !patch.isReduced() && patch.box().contains(at) &&
        patch.hasPlane(at.z)) {
      return patch.voxels->valueAt(at - patch.origin);
    }
  }
  return std::nullopt;
}

std::int64_t mostTellingPlane(const Patch& patch, std::int64_t usual) {
  const Index3 extent = patch.overview->extent();
  const std::int64_t area = extent.x * extent.y;
  std::vector<double> variances;
  for (std::int64_t z = 0; z < extent.z; ++z) {
    std::vector<float> plane;  // Without padding.
    std::ranges::copy_if(patch.overview->voxels().subspan(z * area, area),
                         std::back_inserter(plane),
                         [](float value) { return value > std::numeric_limits<float>::lowest(); });
    const double mean = std::reduce(plane.begin(), plane.end(), 0.0) / std::ssize(plane);
    variances.push_back(std::transform_reduce(plane.begin(), plane.end(), 0.0, std::plus(),
                                              [&](double v) { return (v - mean) * (v - mean); }));
  }
  const std::int64_t depth = std::max(patch.box().extent.z, usual + 1);
  const auto best = std::ranges::max_element(variances);
  return *best > 2 * variances[usual * extent.z / depth]
             ? (2 * (best - variances.begin()) + 1) * depth / (2 * extent.z)
             : usual;
}

std::int64_t bytesOf(const Picture& picture) {
  std::int64_t bytes = 0;
  for (const Patch& patch : picture) {
    bytes += std::ssize(patch.voxels->bytes());
    if (patch.overview && patch.overview != patch.voxels) {
      bytes += std::ssize(patch.overview->bytes());
    }
  }
  return bytes;
}

}  // namespace limpid::ui
