#include "core/psf/doubts.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/psf/background.h"
#include "core/psf/light.h"
#include "core/psf/tiles.h"

namespace limpid {
namespace {

constexpr double kLargePedestal = 0.15;
constexpr double kHugeCore = 1000;

/// The share of the light in a floor that is flat under a small bead, in a file of any width. The
/// median voxel alone would not do: it holds half the light of a widefield model, whose darkest
/// tenth is far lower. A box or a wide Gaussian is flat, but has no small bead.
double shareInFlatFloor(const Volume& psf) {
  std::vector<double> values;
  forEachVoxel(psf, litBox(psf), [&](Index3, float value) { values.push_back(value); });
  const double level = median(values);
  const double low = quantile(values, 0.1);
  const std::int64_t core =
      countAbove(psf, wholeBox(psf.extent()), (brightestValue(psf) + level) / 2);
  const bool smallBead = values.size() > 100 && core > 0 && core < 0.05 * values.size();
  return smallBead && low > 0.55 * level
             ? low * values.size() / lightIn(psf, wholeBox(psf.extent()))
             : 0;
}

double shareInBackground(const Volume& psf) {
  const std::optional<BeadBackground> background = findBackground(psf);
  return background && background->level > 0 ? shareInFloor(psf, background->field) : 0;
}

/// Whether the light falls and rises again between two bright voxels of a line along `axis`.
bool hasValleyAlong(int axis, const Volume& psf) {
  const float brightest = brightestValue(psf);
  bool found = false;
  forEachVoxel(psf, sliceOf(wholeBox(psf.extent()), axis, 0), [&](Index3 at, float) {
    float highest = 0;
    float lowestSince = 0;
    for (; at[axis] < psf.extent()[axis]; ++at[axis]) {
      const float value = psf[at];
      const float rim = std::min(highest, value);
      found |= rim > brightest / 4 && rim - lowestSince > brightest / 1000;
      lowestSince = value >= highest ? value : std::min(lowestSince, value);
      highest = std::max(highest, value);
    }
  });
  return found;
}

}  // namespace

void checkPedestal(const Volume& psf, std::vector<Note>& notes) {
  const double share = std::max(shareInFlatFloor(psf), shareInBackground(psf));
  if (share > kLargePedestal) {
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("About {:.0f} % of the PSF's light lies in an even pedestal, probably the "
                     "camera's offset, which spoils the result. Subtract it, or let Limpid prepare "
                     "a raw bead with more empty field around it.",
                     100 * std::min(share, 1.0)),
         true});
  }
}

void checkCoreSize(const Volume& psf, Vector3 steps, std::vector<Note>& notes) {
  const double core = countAbove(psf, wholeBox(psf.extent()), brightestValue(psf) / 2) /
                      (steps.x * steps.y * steps.z);
  if (core > kHugeCore &&
      std::ranges::any_of(kAxes, [&](int axis) { return hasValleyAlong(axis, psf); })) {
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("The PSF looks more like a specimen than a point: {:.0f} voxels are above "
                     "half its peak. Check that the stack and the PSF are not swapped.",
                     core),
         true});
  }
}

}  // namespace limpid
