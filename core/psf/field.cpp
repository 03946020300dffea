#include "core/psf/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/psf/light.h"

namespace limpid {
namespace {

/// Noise thins out below a camera's offset. A model that was rounded or cut off, and noise that
/// was cut off, are most common at their lowest values.
bool thinsOutBelow(const std::vector<double>& values) {
  const double lowest = quantile(values, 1e-4);
  return std::ranges::any_of(std::array{0.05, 0.25}, [&](double share) {
    const double low = quantile(values, share);
    return low - lowest > 1.5 * (quantile(values, 2 * share) - low);
  });
}

/// Fill comes in runs; zeros that noise made are scattered.
bool hasRunsOfZeros(const Volume& psf) {
  const std::int64_t zeros = std::ranges::count(psf.voxels(), 0.0F);
  return zeros > 0 && std::ranges::any_of(kAxes, [&](int axis) {
           std::int64_t inRuns = 0;
           forEachRunOfThree(psf, axis, [&](float before, float value, float after) {
             inRuns += before == 0 && value == 0 && after == 0 ? 1 : 0;
           });
           return 4 * inRuns > zeros;
         });
}

template <class Predicate>
bool anyNeighbour(Index3 at, Index3 extent, const Predicate& holds) {
  return std::ranges::any_of(kNeighbours, [&](Index3 step) {
    return wholeBox(extent).contains(at + step) && holds(at + step);
  });
}

}  // namespace

Field Field::withoutZeros(const Volume& psf) {
  Field field(psf.extent());
  if (!hasRunsOfZeros(psf)) {
    return field;
  }
  std::vector<double> values;
  std::ranges::copy_if(psf.voxels(), std::back_inserter(values), [](float v) { return v != 0; });
  if (quantile(values, 0.02) < 0 || !thinsOutBelow(values)) {
    return field;
  }
  const double dim = 0.9 * median(values);
  forEachVoxel(psf, field.box_, [&](Index3 at, float value) {
    field.fill_.push_back(
        value == 0 ||
        (value < dim && anyNeighbour(at, psf.extent(), [&](Index3 to) { return psf[to] == 0; })));
  });
  field.box_ = litBox(psf);
  field.box_.origin.z = 0;
  field.box_.extent.z = psf.extent().z;
  return field;
}

void Field::clearFill(Volume& psf, std::vector<Note>& notes) const {
  if (isWhole()) {
    return;
  }
  const float bright = brightestValue(psf) / 20;
  bool cutsBead = false;
  forEachVoxel(psf, wholeBox(extent_), [&](Index3 at, float& value) {
    if (isFill(at)) {
      value = 0;
    } else if (value > bright) {
      cutsBead |= anyNeighbour(at, extent_, [&](Index3 to) { return isFill(to); });
    }
  });
  notes.push_back(
      {Note::Topic::Psf,
       fmt::format("Took {} voxels of the PSF as not measured: they are zero fill, as padding, "
                   "deskewing or a dropped plane leave it.{}",
                   std::count(fill_.begin(), fill_.end(), true),
                   cutsBead ? " Part of the bead is missing there: use another recording." : ""),
       cutsBead});
}

}  // namespace limpid
