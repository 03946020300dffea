#pragma once

// Where the light of a float PSF lies.

#include <vector>

#include "core/image/volume.h"

namespace limpid {

inline constexpr double kMostPsfVoxels = 1 << 28;

inline constexpr std::array<Index3, 6> kNeighbours{
    {{1}, {-1}, {0, 1}, {0, -1}, {0, 0, 1}, {0, 0, -1}}};

/// Index n / 2 on each axis, where the solver expects a PSF's centre.
constexpr Index3 middleOf(Index3 extent) {
  return {extent.x / 2, extent.y / 2, extent.z / 2};
}

/// The voxels at most `reach` from `at` on each axis.
constexpr Box boxOfReach(Index3 at, Index3 reach) {
  return {at - reach, reach + reach + Index3{1, 1, 1}};
}

/// The same, within `extent`.
Box boxAround(Index3 at, Index3 reach, Index3 extent);

/// Calls `visit(position, voxel)` for each voxel of `box`.
template <class FloatVolume, class Visitor>
void forEachVoxel(FloatVolume& volume, const Box& box, const Visitor& visit) {
  const auto voxels = volume.voxels();
  const Index3 extent = volume.extent();
  forEachIndex(box.extent, [&](Index3 step) {
    const Index3 at = box.origin + step;
    visit(at, voxels[linearIndex(at, extent)]);
  });
}

/// Calls `visit(before, value, after)` for each three voxels in a row along `axis`.
template <class Visitor>
void forEachRunOfThree(const Volume& psf, int axis, const Visitor& visit) {
  Index3 step;
  step[axis] = 1;
  const std::int64_t stride = linearIndex(step, psf.extent());
  forEachVoxel(psf, {step, psf.extent() - step - step}, [&](Index3, const float& value) {
    visit((&value)[-stride], value, (&value)[stride]);
  });
}

/// `values` must not be empty.
double quantile(std::vector<double> values, double share);
double median(const std::vector<double>& values);

double lightIn(const Volume& psf, const Box& box);

/// Throws Error if there is no light.
void scaleToUnitSum(Volume& psf);

std::int64_t countAbove(const Volume& psf, const Box& box, double level);

/// The smallest box that holds all voxels above zero.
Box litBox(const Volume& psf);

/// For each axis, the light in each layer across it.
Triple<std::vector<double>> lightProfiles(const Volume& psf);

float brightestValue(const Volume& psf);

/// The bright voxel with the most light in and next to it, which a noisy voxel does not sway.
Index3 findPeak(const Volume& psf);

}  // namespace limpid
