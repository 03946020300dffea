#include "core/quality/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

#include "core/base/parallel.h"

namespace limpid {
namespace {

using Colour = std::array<double, 3>;

/// A float plane of the brightest voxels along `normal`, which is Y or Z, of a modest size.
Volume project(const Volume& volume, const Box& box, int normal) {
  constexpr std::int64_t kLongestSide = 640;
  const int down = 3 - normal;
  const auto stepOn = [&](int axis) { return (box.extent[axis] - 1) / kLongestSide + 1; };
  const Index3 step{stepOn(0), stepOn(down), 1};
  Volume plane({(box.extent.x - 1) / step.x + 1, (box.extent[down] - 1) / step.y + 1, 1});
  std::ranges::fill(plane.voxels(), std::numeric_limits<float>::lowest());
  volume.visit([&](auto voxels) {
    parallelFor(plane.extent().y, [&](std::int64_t row) {
      Box band = box;
      band.origin[down] += row * step.y;
      band.extent[down] = std::min(step.y, box.extent[down] - row * step.y);
      float* pixels = &plane[{0, row, 0}];
      forEachIndex(band.extent, [&](Index3 at) {
        const auto value = voxels[linearIndex(band.origin + at, volume.extent())];
        float& pixel = pixels[static_cast<int>(at.x) / static_cast<int>(step.x)];
        pixel = isFiniteSample(value) ? std::max(pixel, static_cast<float>(value)) : pixel;
      });
    });
  });
  return plane;
}

Figure paint(const Volume& plane, double aspect, std::string caption,
             const std::function<Colour(double)>& colourOf) {
  Figure figure{std::move(caption),
                {static_cast<int>(plane.extent().x), static_cast<int>(plane.extent().y)},
                aspect};
  for (const float value : plane.voxels()) {
    std::ranges::transform(
        colourOf(value), figure.image.pixels.emplace_back().begin(),
        [](double part) { return static_cast<std::uint8_t>(std::lround(255 * part)); });
  }
  return figure;
}

double aspectOf(Index3 extent, Vector3 voxelSides, int down) {
  return static_cast<double>(extent.x) * voxelSides.x /
         (static_cast<double>(extent[down]) * voxelSides[down]);
}

double nearlyBrightest(const Volume& plane) {
  std::vector<float> values(plane.voxels().begin(), plane.voxels().end());
  const auto rank = values.end() - 1 - std::ssize(values) / 1000;
  std::ranges::nth_element(values, rank);
  return *rank;
}

}  // namespace

Views projectionViews(const Volume& volume, const Box& box, double black, Vector3 voxelSides,
                      const std::string& name) {
  const Volume top = project(volume, box, 2);
  const double white = std::max(nearlyBrightest(top), black);
  const auto grey = [&](double value) {
    const double level = white > black ? std::clamp((value - black) / (white - black), 0., 1.) : 0;
    return Colour{level, level, level};
  };
  return {
      paint(top, aspectOf(box.extent, voxelSides, 1),
            fmt::format("{}: XY projection, {:.5g} to {:.5g} counts", name, black, white), grey),
      paint(project(volume, box, 1), aspectOf(box.extent, voxelSides, 2), name + ": XZ projection",
            grey)};
}

Views deviationViews(const Volume& deviations, Index3 at, Vector3 voxelSides,
                     const std::string& name) {
  const auto diverging = [](double value) {
    constexpr Colour kBelow{0.13, 0.35, 0.72};
    constexpr Colour kAbove{0.75, 0.12, 0.15};
    // A voxel that was not measured comes from project() as the lowest float.
    const double strength = value < -1e30 ? 0 : std::min(std::abs(value) / 4, 1.0);
    Colour colour = value < 0 ? kBelow : kAbove;
    std::ranges::for_each(colour, [&](double& part) { part = std::lerp(0.97, part, strength); });
    return colour;
  };
  const Box whole = wholeBox(deviations.extent());
  const auto slice = [&](int normal, const std::string& caption) {
    return paint(project(deviations, sliceOf(whole, normal, at[normal]), normal),
                 aspectOf(whole.extent, voxelSides, 3 - normal), caption, diverging);
  };
  return {slice(2, name + ": XY slice, -4 σ (blue) to 4 σ (red)"), slice(1, name + ": XZ slice")};
}

}  // namespace limpid
