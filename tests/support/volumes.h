#pragma once

#include <functional>

#include "core/image/volume.h"

namespace limpid::test {

/// A float volume whose voxels are `valueAt(position)`.
Volume makeVolume(Index3 extent, const std::function<double(Index3)>& valueAt);

Volume randomVolume(Index3 extent, unsigned seed, double low = 0, double high = 1);

/// A Gaussian of peak 1; `centre` and `sigma` are in voxels.
Volume gaussianVolume(Index3 extent, Vector3 centre, Vector3 sigma);

/// |actual - expected| / |expected| in the L2 norm; infinite if extents differ or a voxel is NaN.
double relativeError(const Volume& actual, const Volume& expected);

double sum(const Volume& volume);
double maximum(const Volume& volume);
Vector3 centroid(const Volume& volume);

}  // namespace limpid::test
