#include "core/psf/focus.h"

#include <algorithm>
#include <cmath>

#include "core/psf/pupil.h"

namespace limpid {
namespace {

constexpr double kStepsInPeriod = 6;
constexpr double kMostSteps = 2000;

/// The intensity on the axis, as a share of its peak, out to which planes are kept. A pinhole or a
/// second photon dims those planes about as much again.
double faintestKept(const Optics& optics) {
  constexpr double kWithHaze = 1e-3;
  constexpr double kSectioned = 1e-2;
  if (optics.modality == Modality::Confocal) {
    return std::clamp(kSectioned / optics.pinhole, kWithHaze, kSectioned);
  }
  return optics.modality == Modality::TwoPhoton ? kSectioned : kWithHaze;
}

template <class Function>
double brightestWithin(double middle, double reach, int steps, const Function& brightness) {
  double best = middle;
  double most = 0;
  for (int step = -steps; step <= steps; ++step) {
    const double z = middle + reach * step / steps;
    if (const double value = brightness(z); value > most) {
      most = value;
      best = z;
    }
  }
  return best;
}

}  // namespace

double bestFocus(const Optics& optics) {
  const double wavelength = imagingWavelength(optics);
  const double period = axialPeriod(optics, wavelength);
  // The outermost rays focus far apart from each other, and never make the peak.
  const double inner = focusOfRay(optics, 0);
  const double outer =
      focusOfRay(optics, 0.8 * std::min(optics.numericalAperture, optics.sampleIndex));
  const Cylinder search{(inner + outer) / 2, std::abs(outer - inner) / 2 + period};
  const std::vector<Cone> first = conesFor(optics, wavelength, search);
  const std::vector<Cone> second =
      hasPinhole(optics.modality)
          ? conesFor(optics, std::max(optics.emission, optics.excitation), search)
          : first;
  const auto brightness = [&](double z) {
    return intensityOnAxis(first, z) * intensityOnAxis(second, z);
  };
  const int steps = std::min(kStepsInPeriod * search.reach / period, kMostSteps);
  double focus = brightestWithin(search.middle, search.reach, steps, brightness);
  double reach = search.reach / steps;
  for (int round = 0; round < 6; ++round, reach /= 4) {
    focus = brightestWithin(focus, reach, 4, brightness);
  }
  return focus;
}

double axialReach(const Optics& optics, double focus, double limit) {
  constexpr double kMostPeriods = 50;
  constexpr double kSheetThicknesses = 1.6;  // Where a Gaussian has fallen to a thousandth.
  const double wavelength = imagingWavelength(optics);
  const double period = axialPeriod(optics, wavelength);
  limit = std::min(limit, kMostPeriods * period);
  if (optics.modality == Modality::LightSheet) {
    limit = std::min(limit, kSheetThicknesses * optics.sheetThickness);
  }
  const std::vector<Cone> cones = conesFor(optics, wavelength, {focus, limit});
  const double faintest = faintestKept(optics) * intensityOnAxis(cones, focus);
  double reach = limit;
  while (reach > 0 && std::max(intensityOnAxis(cones, focus - reach),
                               intensityOnAxis(cones, focus + reach)) < faintest) {
    reach -= period / kStepsInPeriod;
  }
  return std::max(reach, 0.0);
}

}  // namespace limpid
