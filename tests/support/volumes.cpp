#include "tests/support/volumes.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace limpid::test {

Volume makeVolume(Index3 extent, const std::function<double(Index3)>& valueAt) {
  Volume volume(extent);
  forEachIndex(extent, [&](Index3 at) { volume[at] = static_cast<float>(valueAt(at)); });
  return volume;
}

Volume randomVolume(Index3 extent, unsigned seed, double low, double high) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(low, high);
  return makeVolume(extent, [&](Index3) { return uniform(random); });
}

Volume gaussianVolume(Index3 extent, Vector3 centre, Vector3 sigma) {
  return makeVolume(extent, [&](Index3 at) {
    double exponent = 0;
    for (const int axis : kAxes) {
      exponent += std::pow((at[axis] - centre[axis]) / sigma[axis], 2);
    }
    return std::exp(-exponent / 2);
  });
}

double relativeError(const Volume& actual, const Volume& expected) {
  constexpr double kUnrelated = std::numeric_limits<double>::infinity();
  if (actual.extent() != expected.extent()) {
    return kUnrelated;
  }
  double error = 0;
  double norm = 0;
  forEachIndex(actual.extent(), [&](Index3 at) {
    error += std::pow(actual.valueAt(at) - expected.valueAt(at), 2);
    norm += std::pow(expected.valueAt(at), 2);
  });
  if (std::isnan(error)) {
    return kUnrelated;
  }
  return error == 0 ? 0 : std::sqrt(error / norm);
}

double sum(const Volume& volume) {
  double total = 0;
  forEachIndex(volume.extent(), [&](Index3 at) { total += volume.valueAt(at); });
  return total;
}

double maximum(const Volume& volume) {
  return volume.visit([](auto voxels) { return static_cast<double>(std::ranges::max(voxels)); });
}

Vector3 centroid(const Volume& volume) {
  const double total = sum(volume);
  Vector3 centre;
  forEachIndex(volume.extent(), [&](Index3 at) {
    for (const int axis : kAxes) {
      centre[axis] += at[axis] * volume.valueAt(at) / total;
    }
  });
  return centre;
}

}  // namespace limpid::test
