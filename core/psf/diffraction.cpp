#include "core/psf/diffraction.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/psf/pupil.h"

namespace limpid {
namespace {

constexpr double kMostTerms = 2e10;
constexpr double kMostPhases = 1 << 25;

/// The library takes longer the larger x is; from 20 on, Hankel's series is good to 1e-5.
double bessel(int order, double x) {
  if (x < 20) {
    return std::cyl_bessel_j(order, x);
  }
  const double mu = 4 * order * order;
  const double phase = x - (2 * order + 1) * std::numbers::pi / 4;
  return std::sqrt(2 / (std::numbers::pi * x)) *
         ((1 - (mu - 1) * (mu - 9) / (128 * x * x)) * std::cos(phase) -
          (mu - 1) / (8 * x) * std::sin(phase));
}

/// Interpolates to 1e-4.
class BesselTable {
 public:
  BesselTable(int order, double largest)
      : values_(static_cast<std::size_t>(largest * kDensity) + 2) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = bessel(order, i / kDensity);
    }
  }

  float operator()(double x) const {
    const auto i = static_cast<std::size_t>(x * kDensity);
    return values_[i] + (x * kDensity - i) * (values_[i + 1] - values_[i]);
  }

 private:
  static constexpr double kDensity = 32;
  std::vector<float> values_;
};

/// For each cone, its real and imaginary part in each plane.
std::vector<float> phasesOf(const std::vector<Cone>& cones, int order,
                            const std::vector<double>& planes) {
  std::vector<float> phases;
  phases.reserve(2 * cones.size() * planes.size());
  for (const Cone& cone : cones) {
    for (const double z : planes) {
      const std::complex<double> amplitude = cone.amplitudeAt(order, z);
      phases.push_back(amplitude.real());
      phases.push_back(amplitude.imag());
    }
  }
  return phases;
}

void addOrder(const std::vector<Cone>& cones, int order, const FocusGrid& grid, RadialLight& light,
              const std::stop_token& stop) {
  const BesselTable table(
      order, std::ranges::max(cones, {}, &Cone::lateral).lateral * grid.step * light.rings());
  const std::vector<float> phases = phasesOf(cones, order, grid.planes);
  parallelFor(light.rings(), [&](std::int64_t ring) {
    throwIfCancelled(stop);
    std::vector<float> field(2 * grid.planes.size());
    for (std::size_t i = 0; i < cones.size(); ++i) {
      addScaled(field, table(cones[i].lateral * grid.step * ring),
                std::span(phases).subspan(i * field.size(), field.size()));
    }
    for (std::size_t part = 0; part < field.size(); ++part) {
      light.ring(ring)[part / 2] += field[part] * field[part];
    }
  });
}

}  // namespace

RadialLight focusedLight(const Optics& optics, double wavelength, const FocusGrid& grid,
                         const std::stop_token& stop) {
  const auto [low, high] = std::ranges::minmax(grid.planes);
  const std::vector<Cone> cones =
      conesFor(optics, wavelength, {(low + high) / 2, (high - low) / 2, grid.radius});
  const double phases = 1.0 * cones.size() * grid.planes.size();
  if (phases > kMostPhases || phases * grid.rings() > kMostTerms) {
    throw Error("This PSF is too large to compute. Check the voxel size, or give a smaller size.");
  }
  RadialLight light(grid.step, grid.rings(), std::ssize(grid.planes));
  const int orders = optics.diffraction == Diffraction::Scalar ? 1 : 3;
  for (int order = 0; order < orders; ++order) {
    addOrder(cones, order, grid, light, stop);
  }
  return light;
}

}  // namespace limpid
