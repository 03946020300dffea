#include "core/psf/spots.h"

#include <algorithm>
#include <cmath>

#include "core/ops/filter/separable.h"
#include "core/psf/background.h"
#include "core/psf/light.h"
#include "core/psf/noise.h"

namespace limpid {
namespace {

constexpr double kAboveNoise = 2;  // Smoothing leaves a seventh of the noise.
constexpr double kShareOfBrightest = 0.01;
constexpr std::size_t kMostPeaks = 5000;

/// Whether `peak` may be noise on the core of one of `spots`, a lobe along its axis, or a place
/// where their rings and haze add up.
bool belongsTo(const std::vector<Spot>& spots, const Spot& peak) {
  constexpr double kUnknownWidth = 5;
  constexpr double kWidestHaze = 15;
  double haze = 0;
  for (const Spot& spot : spots) {
    Vector3 widths;
    for (const int axis : kAxes) {
      widths[axis] = (peak.at[axis] - spot.at[axis]) / spot.widths[axis].value_or(kUnknownWidth);
    }
    const double aside = widths.x * widths.x + widths.y * widths.y;
    if (aside < 0.5 && std::abs(widths.z) < 5) {
      return true;
    }
    if (aside < kWidestHaze * kWidestHaze) {
      haze += spot.height / (2 * (1 + aside + widths.z * widths.z));
    }
  }
  return peak.height < haze;
}

}  // namespace

BeadLight beadLightOf(const Volume& field, std::vector<Note>& notes) {
  BeadLight beads{toFloat(field)};
  std::ranges::replace_if(
      beads.light.voxels(), [](float value) { return !std::isfinite(value); }, 0);
  if (const std::optional<BeadBackground> background = findBackground(beads.light)) {
    beads.offset = background->level;
    beads.noise = background->noise;
    forEachVoxel(beads.light, wholeBox(field.extent()), [&](Index3 at, float& value) {
      value = background->field.isFill(at) ? 0 : value - beads.offset;
    });
    replaceHotPixels(beads.light, beads.noise, notes);
  }
  return beads;
}

std::vector<Spot> localPeaks(const Volume& smooth, double threshold) {
  std::vector<Spot> peaks;
  forEachVoxel(smooth, wholeBox(smooth.extent()), [&](Index3 at, float value) {
    if (value > threshold &&
        countAbove(smooth, boxAround(at, {1, 1, 1}, smooth.extent()), value) == 0) {
      peaks.push_back({at, value});
    }
  });
  std::ranges::stable_sort(peaks, std::greater(), &Spot::height);
  peaks.resize(std::min(peaks.size(), kMostPeaks));
  return peaks;
}

std::vector<Spot> findSpots(const Processor& processor, const Volume& light, double noise) {
  const Volume smooth = convolve(processor, light, gaussianFilter({1, 1, 1}));
  const double threshold =
      std::max(kAboveNoise * noise, kShareOfBrightest * brightestValue(smooth));
  std::vector<Spot> spots;
  for (Spot& peak : localPeaks(smooth, threshold)) {
    if (!belongsTo(spots, peak)) {
      peak.widths = widthsAt(smooth, peak.at);
      spots.push_back(peak);
    }
  }
  return spots;
}

}  // namespace limpid
