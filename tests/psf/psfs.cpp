#include "tests/psf/psfs.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "core/base/errors.h"
#include "core/psf/light.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

/// The intensity in each plane at `radius` um from the axis, summed over rings of the pupil.
std::vector<double> diffraction(double radius, std::int64_t planes) {
  constexpr double kTurn = 2 * std::numbers::pi;
  constexpr int kRings = 64;
  std::vector<std::complex<double>> field(planes);
  for (int ring = 0; ring < kRings; ++ring) {
    const double lateral = (ring + 0.5) / kRings * 1.3 / 0.52;
    const double axial = std::sqrt(std::pow(1.515 / 0.52, 2) - lateral * lateral);
    const double amplitude = std::cyl_bessel_j(0, kTurn * lateral * radius) * (2 * ring + 1);
    for (std::int64_t z = 0; z < planes; ++z) {
      const std::int64_t defocus = z - planes / 2;
      field[z] += amplitude * std::polar(1.0 / (kRings * kRings), kTurn * axial * defocus * 0.16);
    }
  }
  std::vector<double> intensity(planes);
  std::ranges::transform(field, intensity.begin(), [](auto value) { return std::norm(value); });
  return intensity;
}

}  // namespace

Volume widefieldPsf(Index3 extent) {
  std::map<std::int64_t, std::vector<double>> columns;
  return makeVolume(extent, [&](Index3 at) {
    const Index3 offset = at - middleOf(extent);
    const std::int64_t squared = offset.x * offset.x + offset.y * offset.y;
    std::vector<double>& column = columns[squared];
    if (column.empty()) {
      column = diffraction(0.08 * std::sqrt(squared), extent.z);
    }
    return column[at.z];
  });
}

Volume confocalPsf(Index3 extent) {
  return changed(widefieldPsf(extent), [](Index3, double value) { return value * value; });
}

Volume gaussianPsf(Index3 extent, Vector3 sigma) {
  const Index3 middle = middleOf(extent);
  return gaussianVolume(extent, {1.0 * middle.x, 1.0 * middle.y, 1.0 * middle.z}, sigma);
}

Volume changed(const Volume& volume, const std::function<double(Index3, double)>& change) {
  return makeVolume(volume.extent(), [&](Index3 at) { return change(at, volume[at]); });
}

Volume padded(const Volume& volume, std::int64_t margin) {
  const Index3 origin{margin, margin, margin};
  Volume result = makeVolume(volume.extent() + origin + origin, [](Index3) { return 0.0; });
  paste(volume, result, origin);
  return result;
}

PreparedPsf prepare(const Volume& psf, Index3 stackExtent) {
  const VoxelSize size{0.08, 0.08, 0.16};
  Volume calibrated = crop(psf, wholeBox(psf.extent()));
  calibrated.setVoxelSize(size);
  return preparePsf(calibrated, stackExtent, size);
}

double kernelError(const Volume& kernel, const Volume& truth) {
  Index3 extent;
  for (const int axis : kAxes) {
    extent[axis] = std::max(kernel.extent()[axis], truth.extent()[axis]);
  }
  const auto aligned = [&](const Volume& volume, double total) {
    return makeVolume(extent, [&](Index3 at) {
      at = at - middleOf(extent) + middleOf(volume.extent());
      return wholeBox(volume.extent()).contains(at) ? volume[at] / total : 0;
    });
  };
  return relativeError(aligned(kernel, 1), aligned(truth, sum(truth)));
}

double offCentre(const Volume& kernel) {
  const Vector3 centre = centroid(kernel);
  const Index3 middle = middleOf(kernel.extent());
  return std::hypot(centre.x - middle.x, centre.y - middle.y, centre.z - middle.z);
}

double widthOf(const Volume& kernel, int axis) {
  const double centre = centroid(kernel)[axis];
  double variance = 0;
  forEachIndex(kernel.extent(),
               [&](Index3 at) { variance += kernel[at] * std::pow(at[axis] - centre, 2); });
  return std::sqrt(variance / sum(kernel));
}

bool mentions(const PreparedPsf& prepared, std::string_view words) {
  return std::ranges::any_of(
      prepared.notes, [&](const Note& note) { return note.text.find(words) != std::string::npos; });
}

bool warnsOf(const PreparedPsf& prepared, std::string_view words) {
  return std::ranges::any_of(prepared.notes, [&](const Note& note) {
    return note.warning && note.text.find(words) != std::string::npos;
  });
}

bool warns(const PreparedPsf& prepared) {
  return std::ranges::any_of(prepared.notes, &Note::warning);
}

}  // namespace limpid::test
