#pragma once

#include <string_view>

#include "core/psf/prepare.h"

namespace limpid::test {

inline constexpr Index3 kLargeStack{512, 512, 100};

/// Scalar diffraction at NA 1.3 and 520 nm in voxels of 0.08 x 0.08 x 0.16 um, with a peak of 1.
Volume widefieldPsf(Index3 extent);
Volume confocalPsf(Index3 extent);

/// Of peak 1, centred at index n / 2.
Volume gaussianPsf(Index3 extent, Vector3 sigma);

/// Applies `change(position, value)` to each voxel.
Volume changed(const Volume& volume, const std::function<double(Index3, double)>& change);

/// With `margin` layers of zeros on each side.
Volume padded(const Volume& volume, std::int64_t margin);

/// Prepares `psf` for a stack with the same voxel size.
PreparedPsf prepare(const Volume& psf, Index3 stackExtent = kLargeStack);

/// The relative L2 error against `truth` at unit sum, with their middle voxels aligned.
double kernelError(const Volume& kernel, const Volume& truth);

/// How far the centroid lies from index n / 2, in voxels.
double offCentre(const Volume& kernel);

/// The standard deviation of the light along `axis`, in voxels.
double widthOf(const Volume& kernel, int axis);

bool mentions(const PreparedPsf& prepared, std::string_view words);
bool warnsOf(const PreparedPsf& prepared, std::string_view words);
bool warns(const PreparedPsf& prepared);

}  // namespace limpid::test
