#include "core/psf/distil.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/ops/align/average.h"
#include "core/ops/geometry/project.h"
#include "core/psf/bead_choice.h"
#include "core/psf/bead_size.h"
#include "core/psf/centre.h"
#include "core/psf/light.h"
#include "core/psf/noise.h"
#include "core/psf/resample.h"

namespace limpid {
namespace {

constexpr ShiftSearch kSearch{.limit = Index3{4, 4, 4}, .singleObject = true};

// In 1 - correlation with the mean.
constexpr double kHarmlessMisfit = 0.02;
constexpr double kWorryingMisfit = 0.1;
constexpr double kTimesTypicalMisfit = 3;

/// With its bright core on the middle voxel, so that beads aligned to it are interpolated once.
Volume centred(Volume mean) {
  const Index3 reach = middleOf(mean.extent());
  std::ranges::replace_if(mean.voxels(), [](float value) { return !(value > 0); }, 0);
  std::vector<Note> unheard;
  const Vector3 centre = findCentre(mean, unheard);
  const Volume moved = resample(std::move(mean), centre, {1, 1, 1});
  return crop(moved, boxOfReach(middleOf(moved.extent()), reach));
}

/// Averages the beads that are still in use, and judges their likeness.
class Averager {
 public:
  Averager(const Processor& processor, const Volume& light, BeadChoice& choice)
      : processor_(processor) {
    for (Bead& bead : choice.beads) {
      if (bead.verdict == BeadVerdict::Used) {
        beads_.push_back(&bead);
        images_.push_back(crop(light, boxOfReach(bead.at, choice.reach)));
      }
    }
  }

  Volume average(std::vector<Note>& notes) {
    // A bead of middling brightness is the least likely to be a clump.
    const Volume reference = centred(alignTo(images_[images_.size() / 2]).mean);
    const double misfit = dropUnlike(alignTo(reference).shifts);
    if (misfit > kWorryingMisfit) {
      notes.push_back({Note::Topic::Psf,
                       fmt::format("The beads differ: a typical one correlates with their mean at "
                                   "only {:.2f}. They may be dim, or not beads.",
                                   1 - misfit),
                       true});
    }
    return alignTo(reference).mean;
  }

 private:
  /// The images keep their counts, so that each weighs as much as it has photons.
  AlignedAverage alignTo(const Volume& reference) const {
    std::vector<const Volume*> images;
    std::vector<double> weights;
    for (std::size_t i = 0; i < beads_.size(); ++i) {
      if (beads_[i]->verdict == BeadVerdict::Used) {
        images.push_back(&images_[i]);
        weights.push_back(std::max(beads_[i]->correlation.value_or(1), 0.01));
      }
    }
    AlignedAverage average = alignAndAverage(processor_, reference, images, weights, kSearch);
    // The outermost layer may be covered by no moved bead. It is faint and smooth, so they need
    // not be moved there.
    forEachVoxel(average.mean, wholeBox(reference.extent()), [&](Index3 at, float& value) {
      if (!std::isfinite(value)) {
        value = 0;
        for (const Volume* image : images) {
          value += (*image)[at] / images.size();
        }
      }
    });
    return average;
  }

  /// Returns the typical misfit. At least half of the beads stay.
  double dropUnlike(const std::vector<Shift>& shifts) {
    std::vector<double> misfits(shifts.size());
    std::ranges::transform(shifts, misfits.begin(), [](const Shift& s) { return 1 - s.score; });
    const double typical = median(misfits);
    for (std::size_t i = 0; i < beads_.size(); ++i) {
      beads_[i]->correlation = shifts[i].score;
      if (misfits[i] > std::max(kTimesTypicalMisfit * typical, kHarmlessMisfit)) {
        beads_[i]->verdict = BeadVerdict::Unlike;
      }
    }
    return typical;
  }

  const Processor& processor_;
  std::vector<Bead*> beads_;
  std::vector<Volume> images_;
};

/// Only the rim of the focal plane is dark: in the others a widefield cone may fill the box.
void removeBackground(Volume& mean, double offset, std::vector<Note>& notes) {
  constexpr double kSigmasInMedianDeviation = 1.4826;
  const Index3 middle = middleOf(mean.extent());
  std::vector<double> rim;
  forEachVoxel(mean, sliceOf(wholeBox(mean.extent()), 2, middle.z), [&](Index3 at, float value) {
    if (std::hypot(at.x * middle.y - middle.x * middle.y, at.y * middle.x - middle.x * middle.y) >=
        middle.x * middle.y) {
      rim.push_back(value);
    }
  });
  const double level = median(rim);
  std::ranges::transform(rim, rim.begin(), [&](double value) { return std::abs(value - level); });
  for (float& value : mean.voxels()) {
    value -= level;
  }
  notes.push_back(
      {Note::Topic::Psf,
       fmt::format("Subtracted a background of {:.4g} from the beads.", offset + level)});
  removeNoise(mean, kSigmasInMedianDeviation * median(rim), 0, notes);
}

BeadChoice usableBeads(const Processor& processor, const Volume& field, const BeadLight& beads,
                       std::optional<Index3> extent) {
  const std::vector<Spot> spots = findSpots(processor, beads.light, beads.noise);
  if (spots.empty()) {
    throw Error("No bead stands out from the noise. Choose a stack of brighter beads.");
  }
  BeadChoice choice =
      chooseBeads(field, spots, extent ? std::optional(middleOf(*extent)) : std::nullopt);
  if (std::ranges::count(choice.beads, BeadVerdict::Used, &Bead::verdict) == 0) {
    throw Error(fmt::format(
        "{} A bead needs {} voxels to itself. Record sparse, unsaturated beads with more planes "
        "above and below, or give a smaller size.",
        summarise(choice.beads), formatExtent(boxOfReach({}, choice.reach).extent)));
  }
  return choice;
}

}  // namespace

PreparedPsf distilPsf(const Volume& field, const DistilSettings& settings,
                      const std::stop_token& stop) {
  const std::shared_ptr<const Backend> cpu = makeCpuBackend();
  const Processor processor(*cpu, stop);
  std::vector<Note> notes;
  const BeadLight beads = beadLightOf(field, notes);
  BeadChoice choice = usableBeads(processor, field, beads, settings.extent);
  Volume mean = Averager(processor, beads.light, choice).average(notes);
  notes.insert(notes.begin(), {Note::Topic::Psf, summarise(choice.beads)});
  removeBackground(mean, beads.offset, notes);

  // Any voxel size will do, as it is the same on both sides.
  mean.setVoxelSize({1, 1, 1});
  PreparedPsf psf = preparePsf(mean, mean.extent(), mean.voxelSize());
  psf.kernel.setVoxelSize(field.voxelSize());
  psf.notes.insert(psf.notes.begin(), notes.begin(), notes.end());
  removeBeadSize(processor, psf.kernel, settings.beadDiameter, psf.notes);
  psf.beads = std::move(choice.beads);
  psf.beadField = std::make_shared<Volume>(project(processor, beads.light, 2, Projection::Maximum));
  return psf;
}

}  // namespace limpid
