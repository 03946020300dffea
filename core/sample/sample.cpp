#include "core/sample/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/base/parallel.h"
#include "core/sample/cell.h"

namespace limpid {
namespace {

constexpr int kRadius = 10;
constexpr int kWidth = 2 * kRadius + 1;
constexpr int kCameraOffset = 100;

/// The PSF is a sum of Gaussians, so that it can be applied one axis at a time.
struct Lobe {
  double share;
  Vector3 sigma;  ///< In voxels.
};
constexpr std::array kLobes{Lobe{0.45, {1.6, 1.6, 1.6}}, Lobe{0.55, {3.4, 3.4, 3.4}}};

using Taps = std::array<float, kWidth>;

Taps gaussianTaps(double sigma) {
  Taps taps;
  for (int i = 0; i < kWidth; ++i) {
    taps[i] = std::exp(-std::pow((i - kRadius) / sigma, 2) / 2);
  }
  const float total = std::accumulate(taps.begin(), taps.end(), 0.0F);
  std::ranges::transform(taps, taps.begin(), [&](float tap) { return tap / total; });
  return taps;
}

/// Beyond the volume there is no light.
Volume blurAlong(const Volume& volume, int axis, const Taps& taps) {
  const Index3 extent = volume.extent();
  Volume blurred(extent);
  parallelFor(extent.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < extent.y; ++y) {
      float* row = &blurred[{0, y, z}];
      std::fill_n(row, extent.x, 0.0F);
      for (int i = 0; i < kWidth; ++i) {
        Index3 from{0, y, z};
        from[axis] += i - kRadius;
        const Box run = intersection({from, {extent.x, 1, 1}}, wholeBox(extent));
        if (!run.empty()) {
          const float* source = &volume.voxels()[linearIndex(run.origin, extent)];
          float* target = row + (run.origin.x - from.x);
          std::transform(source, source + run.extent.x, target, target,
                         [tap = taps[i]](float value, float sum) { return sum + tap * value; });
        }
      }
    }
  });
  return blurred;
}

Volume blur(const Volume& volume) {
  Volume total(volume.extent(), SampleType::Float32, volume.voxelSize());
  const std::span<float> sums = total.voxels();
  std::ranges::fill(sums, 0.0F);
  for (const Lobe& lobe : kLobes) {
    Volume part = blurAlong(volume, 0, gaussianTaps(lobe.sigma.x));
    part = blurAlong(part, 1, gaussianTaps(lobe.sigma.y));
    part = blurAlong(part, 2, gaussianTaps(lobe.sigma.z));
    std::ranges::transform(part.voxels(), sums, sums.begin(),
                           [&](float value, float sum) { return sum + lobe.share * value; });
  }
  return total;
}

Volume pointOfLight(const VoxelSize& voxelSize) {
  Volume point({kWidth, kWidth, kWidth}, SampleType::Float32, voxelSize);
  std::ranges::fill(point.voxels(), 0.0F);
  point[{kRadius, kRadius, kRadius}] = 1;
  return point;
}

// On one thread: std::poisson_distribution calls lgamma, which writes to a global.
Volume photograph(const Volume& light) {
  Volume stack(light.extent(), SampleType::UInt16, light.voxelSize());
  std::mt19937_64 random(1);
  std::ranges::transform(light.voxels(), stack.voxels<std::uint16_t>().begin(), [&](float mean) {
    return kCameraOffset + (mean > 0 ? std::poisson_distribution<int>(mean)(random) : 0);
  });
  return stack;
}

}  // namespace

Sample makeSample() {
  Volume truth = drawCell();
  return {.stack = photograph(blur(truth)),
          .psf = blur(pointOfLight(truth.voxelSize())),
          .truth = std::move(truth)};
}

}  // namespace limpid
