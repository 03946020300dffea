#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/base/parallel.h"
#include "core/filter/calibration.h"
#include "core/filter/corrections.h"
#include "core/geometry/project.h"

namespace limpid {
namespace {

/// The standard deviation of a pixel.
struct PixelNoise {
  double typical = 0;   ///< Zero if most pixels are alike, as in a very dim image.
  double cautious = 0;  ///< No less, and allows for the few pixels that caught a photon.
};

bool holdsWholeCounts(const Volume& frame) {
  return frame.type() != SampleType::Float32 ||
         std::ranges::all_of(frame.voxels(), [](float value) {
           return !isMeasured(value) || value == std::floor(value);
         });
}

/// From the differences within small squares, which cancel slopes.
PixelNoise noiseOf(const Volume& plane) {
  constexpr double kMedianDeviation = 0.6745;
  std::vector<float> differences;
  forEachIndex({plane.extent().x / 2, plane.extent().y / 2, 1}, [&](Index3 square) {
    const auto at = [&](int x, int y) { return plane[square + square + Index3{x, y, 0}]; };
    if (const float twist = at(0, 0) - at(1, 0) - at(0, 1) + at(1, 1); isMeasured(twist)) {
      differences.push_back(std::abs(twist) / 2);
    }
  });
  if (differences.empty()) {
    return {};
  }
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  if (const double typical = *middle / kMedianDeviation; typical > 0) {
    return {typical, typical};
  }
  const double squares =
      std::inner_product(differences.begin(), differences.end(), differences.begin(), 0.0);
  return {0, std::sqrt(squares / static_cast<double>(differences.size()))};
}

/// The brightest neighbour is passed over, since it may be hot too. A spot that optics made lifts
/// its nearest neighbours above the diagonal ones, by over an eighth of its own excess even at a
/// sigma of half a pixel. It is kept if that shows above the noise.
bool isHot(const Volume& plane, Index3 at, PixelNoise noise, double threshold) {
  constexpr double kSharpness = 8;
  constexpr double kNoiseRange = 4;
  std::array<float, 8> around{};
  std::size_t count = 0;
  forEachIndex({3, 3, 1}, [&](Index3 step) {
    const auto mirrored = [&](int axis) {
      return foldIndex(toInt3(at + step)[axis] - 1, toInt3(plane.extent())[axis], Edges::Mirror);
    };
    if (const Index3 near{mirrored(0), mirrored(1)}; near != at && isMeasured(plane[near])) {
      around[count++] = plane[near];
    }
  });
  if (count < 3) {
    return false;
  }
  const std::span neighbours(around.data(), count);
  const float lowest = std::ranges::min(neighbours);
  *std::ranges::max_element(neighbours) = lowest;
  const double second = std::ranges::max(neighbours);
  const double excess = plane[at] - second;
  return excess > threshold * noise.cautious &&
         excess > kSharpness * (second - lowest - kNoiseRange * noise.typical);
}

}  // namespace

HotPixels findHotPixels(const Processor& processor, const Volume& frame, double threshold) {
  const Volume mean = project(processor, frame, 2, Projection::Mean);
  PixelNoise noise = noiseOf(mean);
  if (holdsWholeCounts(frame)) {
    noise.cautious = std::max(noise.cautious, 1 / std::sqrt(static_cast<double>(frame.extent().z)));
  }
  HotPixels hot{Volume(mean.extent())};
  parallelFor(mean.extent().y, [&](std::int64_t y) {
    for (Index3 at{0, y, 0}; at.x < mean.extent().x; ++at.x) {
      hot.mask[at] = isHot(mean, at, noise, threshold) ? 1 : 0;
    }
  });
  hot.count = std::ranges::count(hot.mask.voxels(), 1.0F);
  return hot;
}

Volume replaceHotPixels(const Processor& processor, Part part, const HotPixels& hot) {
  requireCovers(hot.mask, part, "map of hot pixels");
  return correctInPieces(processor, part, 4, [&](Operations& operations, const Box& piece) {
    const Box held =
        intersection(part.box(), {piece.origin - Index3{1, 1, 0}, piece.extent + Index3{2, 2, 0}});
    const DeviceVolume from = operations.upload(part.voxels, part.local(held));
    const DeviceVolume mask = uploadUnder(operations, hot.mask, held);
    return operations.evaluate(
        piece.extent,
        formulas::Mend{from.extent, toInt3(piece.origin - held.origin), from.voxels, mask.voxels});
  });
}

}  // namespace limpid
