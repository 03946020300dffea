#include "core/quality/fit/open_optics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/mapped.h"
#include "core/options/number_text.h"
#include "core/psf/flaws.h"
#include "core/psf/focus.h"
#include "core/recipe/psf/fitted_planes.h"

namespace limpid {
namespace {

using namespace parameters;

constexpr double kLeastSampleIndex = 1.33;
constexpr double kMostSampleIndex = 1.56;
constexpr double kLeastMismatch = 0.01;
/// From the coverslip to the nearest plane, in micrometres.
constexpr double kDeepestStart = 60;

double mismatchOf(const Guess& optics) {
  return std::abs(optics.sampleIndex - optics.immersionIndex);
}

/// To four digits, and no more than four decimals.
double rounded(double value) {
  return toNumber(fmt::format("{:.4g}", std::round(1e4 * value) / 1e4 + 0.0)).value_or(value);
}

Recipe unfitted(Recipe recipe) {
  recipe.fitted = {};
  recipe.fitPsf.reset();
  recipe.voxelSize = {};  // The solver's stack has it.
  return recipe;
}

}  // namespace

bool isSlightlyLopsided(const Optics& optics) {
  constexpr double kSlightSpread = 0.3;
  constexpr double kSlightPath = 0.01;
  return spreadOfDepth(optics) * optics.depth < kSlightSpread &&
         std::abs(optics.spherical) < kSlightPath;
}

OpenOptics::OpenOptics(Recipe recipe, StackInfo solved, std::int64_t lead)
    : recipe_(unfitted(std::move(recipe))),
      solved_(std::move(solved)),
      lead_(lead),
      found_(findOptics(recipe_, solved_).at(lead)),
      stated_{found_.optics} {
  stated_.effectiveAperture = litAperture(stated_);
}

FoundOptics OpenOptics::foundAs(Modality modality, std::int64_t channel) const {
  Recipe recipe = recipe_;
  recipe.fitted.optics.modality = modality;
  return findOptics(recipe, solved_).at(channel);
}

/// If the nearest plane touches the coverslip.
double OpenOptics::depthOfMiddle(const Guess& guess) const {
  return (solved_.extent.z - 1) / 2.0 * solved_.voxelSize.z.value_or(0) *
         std::abs(depthOverTravel(guess));
}

std::vector<Guess> OpenOptics::otherKinds(const Guess& guess) const {
  std::vector<Guess> others;
  // A single plane shows no sectioning, and who types a pinhole has one.
  if (!found_.isModalityInDoubt || solved_.extent.z == 1) {
    return others;
  }
  for (const Modality kind : {Modality::Widefield, Modality::Confocal, Modality::SpinningDisk}) {
    if (kind != guess.modality && (hasPinhole(kind) || recipe_.psfModel.pinhole.empty())) {
      const Optics own = foundAs(kind, lead_).optics;
      Guess& other = others.emplace_back(guess);
      other.modality = kind;
      other.excitation = own.excitation;
      other.pinhole = own.pinhole;
    }
  }
  return others;
}

std::vector<Guess> OpenOptics::otherHazes(const Guess& guess) const {
  std::vector<Guess> others;
  if (!foundAs(guess.modality, lead_).isOpen(kHazeReach) || recipe_.psfModel.size) {
    return others;
  }
  const double thickness = (solved_.extent.z - 1) * solved_.voxelSize.z.value_or(0);
  for (const double periods : {2.0, 2.6, 3.3, 4.2, 5.4, 7.0}) {
    const double reach = periods * axialPeriod(guess, imagingWavelength(guess));
    if (reach < thickness) {
      Guess& other = others.emplace_back(guess);
      other.hazeReach = reach;
      other.isPreconditioned = false;
    }
  }
  return others;
}

std::vector<Guess> OpenOptics::otherDirections(const Guess& guess) const {
  const bool matters = mismatchOf(guess) > 0 || guess.coverslip != guess.designCoverslip;
  if (found_.direction == Origin::Given || !matters || solved_.extent.z == 1) {
    return {};
  }
  Guess other = guess;
  other.flipZ = !guess.flipZ;
  return {other};
}

std::vector<Guess> OpenOptics::otherSamples(const Guess& guess) const {
  // An index, and the depth of the nearest plane. Live cells lie on the coverslip; what is mounted
  // may lie anywhere under it.
  constexpr std::array<std::pair<double, double>, 6> kUsual{
      {{1.43, 1}, {1.36, 0}, {1.36, 5}, {1.43, 7}, {1.43, 15}, {1.49, 8}}};
  std::vector<Guess> others;
  for (const auto& [index, start] : kUsual) {
    Guess other = guess;
    other.sampleIndex = isOpen(kSampleIndex) ? index : other.sampleIndex;
    other.depth = isOpen(kDepth) ? start + depthOfMiddle(other) : other.depth;
    if (mismatchOf(other) > 2 * kLeastMismatch && solved_.extent.z > 1 &&
        std::ranges::count(others, other) == 0) {
      others.push_back(other);
    }
  }
  return others;
}

/// Of the aberration at `place`: -1 for the plane nearest to the coverslip, 0 for the middle and 1
/// for the farthest.
FitAxis OpenOptics::aberrationAxis(double place, Range indices) const {
  constexpr double kEvenBelow = 1.3;
  const auto spreadAt = [this](const Guess& guess, double at) {
    return spreadOfDepth(guess) * (guess.depth + at * depthOfMiddle(guess));
  };
  const auto set = [=, this](Guess& guess, double value) {
    const double spread = std::exp(value) - kEvenBelow;
    // The other end stays as it is, if an index can have it so.
    const double half = place * (spread - spreadAt(guess, -place)) / 2;
    for (Range open = indices; open.most - open.least > 1e-4;) {
      guess.sampleIndex = std::midpoint(open.least, open.most);
      const bool isTooSteep = spreadOfDepth(guess) * depthOfMiddle(guess) > half;
      (isTooSteep == (guess.sampleIndex < guess.immersionIndex) ? open.least : open.most) =
          guess.sampleIndex;
    }
    guess.depth = std::clamp(spread / spreadOfDepth(guess) - place * depthOfMiddle(guess), 0.0,
                             std::min(kDeepestStart + depthOfMiddle(guess), kDepth.most));
  };
  // A stack may begin in the coverslip.
  const double least = place < 0 ? kEvenBelow / 2 : kEvenBelow;
  return {[=](const Guess& guess) {
            return std::log(std::max(spreadAt(guess, place) + kEvenBelow, least));
          },
          set, std::log(least), HUGE_VAL, place < 0 ? 0.25 : 0.15};
}

// The data show the aberration at each end of the stack far better than the index or the depth.
FitAxes OpenOptics::sampleAxes(const Guess& guess) const {
  if (mismatchOf(guess) == 0 || solved_.extent.z == 1) {
    return {};
  }
  if (!isOpen(kSampleIndex)) {
    return isOpen(kDepth) ? FitAxes{aberrationAxis(0, {})} : FitAxes();
  }
  const double immersion = guess.immersionIndex;
  const Range indices =
      guess.sampleIndex < immersion
          ? Range{kLeastSampleIndex, std::min(kMostSampleIndex, immersion - kLeastMismatch)}
          : Range{std::max(kLeastSampleIndex, immersion + kLeastMismatch), kMostSampleIndex};
  if (isOpen(kDepth)) {
    return {aberrationAxis(-1, indices), aberrationAxis(1, indices)};
  }
  return {{&Guess::sampleIndex, [](Guess& own, double index) { own.sampleIndex = index; },
           indices.least, indices.most, 0.02}};
}

FitAxes OpenOptics::flawAxes(const std::vector<const Quantity*>& flaws) const {
  const std::vector<FlawRange> ranges = flawRanges(stated_);
  FitAxes axes;
  for (const Quantity* flaw : flaws) {
    // One plane shows no more than how wide the spot is.
    if (isOpen(*flaw) &&
        (solved_.extent.z > 1 || flaw == &kEffectiveAperture || flaw == &kPsfBlur)) {
      const FlawRange range = *std::ranges::find(ranges, flaw->value, &FlawRange::value);
      axes.push_back({range.value, [=](Guess& guess, double value) { guess.*range.value = value; },
                      range.least, range.most, range.step});
    }
  }
  return axes;
}

FitAxes OpenOptics::roundAxes(const Guess& guess) const {
  FitAxes axes = flawAxes({&kEffectiveAperture, &kSpherical});
  if (hasPinhole(guess.modality) && foundAs(guess.modality, lead_).isOpen(kPinhole)) {
    axes.push_back({[](const Guess& optics) { return std::log(optics.pinhole); },
                    [](Guess& optics, double value) { optics.pinhole = std::exp(value); },
                    std::log(0.4), std::log(6), 0.4});
  }
  return axes;
}

FitAxes OpenOptics::unevenAxes() const {
  return flawAxes({&kAstigmatism, &kObliqueAstigmatism, &kComaX, &kComaY});
}

FitAxes OpenOptics::blurAxes() const {
  return flawAxes({&kPsfBlur});
}

std::function<void(Guess&)> OpenOptics::retractionOf(
    const std::vector<const Quantity*>& quantities) const {
  return [=, this](Guess& guess) {
    for (const Quantity* quantity : quantities) {
      guess.*quantity->value = stated_.*quantity->value;
    }
  };
}

Retractions OpenOptics::widthRetractions() const {
  return {retractionOf({&kEffectiveAperture}),
          [this](Guess& guess) { guess.pinhole = foundAs(guess.modality, lead_).optics.pinhole; }};
}

Retractions OpenOptics::lopsidedRetractions() const {
  return {[this](Guess& guess) {
            retractionOf({&kSampleIndex, &kDepth})(guess);
            guess.flipZ = stated_.flipZ;
          },
          retractionOf({&kSpherical})};
}

Retractions OpenOptics::unevenRetractions() const {
  return {retractionOf({&kAstigmatism, &kObliqueAstigmatism}), retractionOf({&kComaX, &kComaY})};
}

/// Where the file gives the sizes of the pinholes in the instrument, they keep their ratios.
ChannelValues OpenOptics::pinholes(const Guess& guess) const {
  const auto width = [&](std::int64_t channel) {
    return solved_.channel(channel).physicalPinhole.value_or(0) /
           foundAs(guess.modality, channel).optics.emission;
  };
  return tabulated(solved_.channels, [&](std::int64_t channel) {
    const double ratio = width(channel) / width(lead_);
    const double own = guess.pinhole * (std::isnormal(ratio) ? ratio : 1);
    return std::optional(rounded(std::clamp(own, kPinhole.least, kPinhole.most)));
  });
}

FittedPsf OpenOptics::toFitted(const Guess& guess) const {
  PsfModelSettings optics{.numericalAperture = {stated_.numericalAperture},
                          .immersionIndex = {stated_.immersionIndex}};
  const auto record = [&](const Quantity& quantity) {
    if (isOpen(quantity)) {
      optics.*quantity.given = {rounded(guess.*quantity.value)};
    }
  };
  for (const Quantity* flaw : kFlaws) {
    if (guess.*flaw->value != stated_.*flaw->value) {
      record(*flaw);
    }
  }
  if (guess.sampleIndex != stated_.sampleIndex || guess.depth != stated_.depth ||
      guess.flipZ != stated_.flipZ) {
    record(kSampleIndex);
    record(kDepth);
    optics.flipZ = found_.direction == Origin::Given ? std::nullopt : std::optional(guess.flipZ);
  }
  if (guess.modality != stated_.modality) {
    optics.modality = guess.modality;
  }
  if (hasPinhole(guess.modality) &&
      guess.pinhole != foundAs(guess.modality, lead_).optics.pinhole) {
    optics.pinhole = pinholes(guess);
  }
  FittedPsf fitted{optics};
  if (optics.flipZ || !optics.spherical.empty() || !optics.astigmatism.empty() ||
      !optics.obliqueAstigmatism.empty()) {
    fitted.fileFlipZ = solved_.scan.nearsCoverslip;
  }
  if (!optics.sampleIndex.empty() || !optics.depth.empty()) {
    recordFittedPlanes(recipe_, solved_, guess, fitted);
  }
  return fitted;
}

}  // namespace limpid
