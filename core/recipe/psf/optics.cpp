#include "core/recipe/psf/optics.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/recipe/channels.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/fitted_planes.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

using namespace parameters;
using Value = std::optional<double>;

constexpr double kUsualStokesRatio = 0.94;

std::string phrase(const Quantity& quantity, double value) {
  return fmt::format("{} {:.4g}{}", quantity.noun, value, quantity.unit);
}

Value indexOfImmersion(std::string_view name) {
  for (const Medium& medium : kImmersionMedia) {
    if (medium.name == name) {
      return medium.index;
    }
  }
  return std::nullopt;
}

class Finder {
 public:
  Finder(const Recipe& recipe, const StackInfo& stack, std::int64_t channel)
      : recipe_(recipe), stack_(stack), channel_(channel), stated_(stack.channel(channel)) {}

  FoundOptics find() && {
    optics_.diffraction = recipe_.psfModel.diffraction;
    findObjective();
    findModality();
    findSample();
    findIllumination();
    take(kDesignCoverslip, {}, optics_.designCoverslip);
    take(kCoverslip, {}, optics_.designCoverslip);
    if (optics_.coverslip != optics_.designCoverslip) {
      take(kCoverslipIndex, {}, optics_.coverslipIndex);
    }
    for (const Quantity* flaw : kFlaws) {
      if (flaw != &kHazeReach || optics_.modality == Modality::Widefield) {
        take(*flaw, {}, flaw == &kEffectiveAperture ? optics_.numericalAperture : 0);
      }
    }
    checkEffectiveAperture();
    checkForTwoPhotons();
    noteUnused();
    return std::move(found_);
  }

 private:
  void findObjective() {
    const Objective& objective = stack_.objective;
    take(kAperture, objective.numericalAperture);
    take(kImmersionIndex, objective.immersionIndex, indexOfImmersion(objective.immersion));
    ofBeads_ = ifOfThisObjective(inThisDirection(recipe_.beadFit), "The beads' aberrations");
    if (recipe_.fitPsf != false) {
      fitted_ = ifOfThisObjective(inThisDirection(recipe_.fitted), "The fitted optics");
      found_.usesFit = fitted_ != PsfModelSettings();
    }
  }

  /// In a stack that runs the other way, the aberrations that are even in the pupil change sign.
  PsfModelSettings inThisDirection(const FittedPsf& findings) const {
    PsfModelSettings optics = findings.optics;
    if (!findings.fileFlipZ || stack_.scan.nearsCoverslip != !*findings.fileFlipZ) {
      return optics;
    }
    if (optics.flipZ) {
      optics.flipZ = !*optics.flipZ;
    }
    for (ChannelValues* even :
         {&optics.spherical, &optics.astigmatism, &optics.obliqueAstigmatism}) {
      for (std::optional<double>& value : *even) {
        value = value ? std::optional(-*value) : value;
      }
    }
    return optics;
  }

  PsfModelSettings ifOfThisObjective(const PsfModelSettings& findings, std::string_view name) {
    for (const Quantity* each : {&kAperture, &kImmersionIndex}) {
      const double own = optics_.*each->value;
      if (std::abs(valueOfChannel(findings.*each->given, stack_, channel_).value_or(own) - own) >
          0.011) {
        conflict(fmt::format("{} are those of another objective, and were not used.", name));
        return {};
      }
    }
    return findings;
  }

  void findModality() {
    const std::optional<Modality> given = recipe_.psfModel.modality;
    const bool pinhole = stated_.pinhole || stated_.physicalPinhole || givenFor(kPinhole);
    optics_.modality = given.value_or(
        stated_.modality.value_or(pinhole ? Modality::Confocal : Modality::Widefield));
    found_.modality = given ? Origin::Given : stated_.modality ? Origin::File : Origin::Assumed;
    if (!given && !stated_.unmodelledMode.empty()) {
      found_.modality = Origin::Missing;
      return;
    }
    // Nikon's confocals are written as widefield with a pinhole, and so are Zeiss's widefield
    // stacks.
    found_.isModalityInDoubt =
        !given && (!stated_.modality || (stated_.modality == Modality::Widefield && pinhole));
    if (found_.isModalityInDoubt && fitted_.modality) {
      optics_.modality = *fitted_.modality;
      found_.modality = Origin::Fitted;
    }
    if (given && stated_.modality && given != stated_.modality) {
      conflict(fmt::format("The model is {}, but the file states {}.", kModel.nameOf(*given),
                           kModel.nameOf(*stated_.modality)),
               kModel.name);
    }
  }

  void findSample() {
    take(kSampleIndex, stack_.objective.sampleIndex, optics_.immersionIndex);
    const std::optional<bool> given = recipe_.psfModel.flipZ;
    // Focus drives are often set up the other way round, so the stack itself overrules its file.
    const std::optional<bool> stated = stack_.scan.nearsCoverslip;
    optics_.flipZ = given.value_or(fitted_.flipZ.value_or(stated.value_or(false)));
    found_.direction = given           ? Origin::Given
                       : fitted_.flipZ ? Origin::Fitted
                       : stated        ? Origin::File
                                       : Origin::Assumed;
    fitted_.depth = {depthFromFit()};
    take(kDepth, {}, middleDepth());
  }

  /// A fit finds how much aberration there is, so with another index it takes another depth.
  Value depthFromFit() const {
    constexpr double kDeepest = 100;
    const Value depth = valueOfChannel(fitted_.depth, stack_, channel_);
    const double index =
        valueOfChannel(fitted_.sampleIndex, stack_, channel_).value_or(optics_.sampleIndex);
    const double ratio =
        index == optics_.sampleIndex
            ? 1
            : (index - optics_.immersionIndex) / (optics_.sampleIndex - optics_.immersionIndex);
    if (!depth || !std::isfinite(ratio) || ratio <= 0) {
      return std::nullopt;
    }
    const double asFitted = std::min(*depth * ratio, std::max(*depth, kDeepest));
    return std::clamp(asFitted + depthBeyondFit(recipe_, stack_, optics_), 0.0, kDepth.most);
  }

  /// Of the stack's middle plane, if its first one touches the coverslip.
  double middleDepth() const {
    if (optics_.sampleIndex == optics_.immersionIndex || optics_.immersionIndex == 0) {
      return 0;
    }
    const double travel = std::max<std::int64_t>(stack_.extent.z - 1, 0) *
                          voxelSizeFor(recipe_, stack_.voxelSize).z.value_or(0);
    return std::min(travel / 2 * optics_.sampleIndex / optics_.immersionIndex, kDepth.most);
  }

  void findIllumination() {
    if (optics_.modality == Modality::TwoPhoton) {
      take(kExcitation, stated_.excitation);
      return;
    }
    take(kEmission, stated_.emission);
    if (hasPinhole(optics_.modality)) {
      take(kExcitation, stated_.excitation, std::round(kUsualStokesRatio * optics_.emission));
      take(kPinhole, statedPinhole(), optics_.pinhole);
    }
    if (optics_.modality == Modality::SpinningDisk) {
      take(kPinholeSpacing, {}, optics_.pinholeSpacing);
    }
    if (optics_.modality == Modality::LightSheet) {
      take(kSheetThickness, {});
    }
  }

  void checkEffectiveAperture() {
    if (optics_.numericalAperture > 0 && givenFor(kEffectiveAperture) > optics_.numericalAperture) {
      conflict(fmt::format("The {} is above the NA, and was not used.",
                           phrase(kEffectiveAperture, optics_.effectiveAperture)));
    }
    // As the model has it, a perfect objective has none.
    if (optics_.effectiveAperture >= optics_.numericalAperture) {
      optics_.effectiveAperture = 0;
    }
  }

  void checkForTwoPhotons() {
    if (optics_.modality == Modality::TwoPhoton || optics_.modality == Modality::LightSheet) {
      return;
    }
    const double excitation =
        hasPinhole(optics_.modality) ? optics_.excitation : stated_.excitation.value_or(0);
    if (optics_.emission > 0 && excitation > optics_.emission) {
      conflict(fmt::format(
          "The {} is longer than the {}, which does not fit the {} model. Choose the two-photon "
          "model, or correct the wavelengths.",
          phrase(kExcitation, excitation), phrase(kEmission, optics_.emission),
          kModel.nameOf(optics_.modality)));
    }
  }

  /// No warning, and no check of a list's length: the window keeps values when the model changes.
  void noteUnused() {
    std::vector<std::string> phrases;
    for (const Quantity* quantity : kQuantities) {
      const Value given = valueOfChannel(recipe_.psfModel.*quantity->given, stack_, channel_);
      if (given && !found_.origins.contains(quantity)) {
        phrases.push_back(phrase(*quantity, *given));
      }
    }
    if (!phrases.empty()) {
      found_.conflicts.push_back(
          {Note::Topic::Psf,
           fmt::format("Optics given, but not used by this {} model: {}.",
                       kModel.nameOf(optics_.modality), fmt::join(phrases, ", "))});
    }
  }

  /// A disk lies in the objective's image plane. A scan head magnifies by more, and files do not
  /// say how much.
  Value statedPinhole() const {
    Value diameter = stated_.pinhole;
    if (!diameter && optics_.modality == Modality::SpinningDisk && stated_.physicalPinhole &&
        stack_.objective.magnification) {
      diameter = *stated_.physicalPinhole / *stack_.objective.magnification;
    }
    if (!diameter || optics_.emission == 0 || optics_.numericalAperture == 0) {
      return std::nullopt;
    }
    return *diameter / (2 * airyRadius(optics_, optics_.emission));
  }

  Value givenFor(const Quantity& quantity) const {
    const ChannelValues& values = recipe_.psfModel.*quantity.given;
    if (!fitsChannels(values.size(), stack_)) {
      throw UsageError(
          fmt::format("{} has {} values, and the stack has {}. Give one for all channels, or one "
                      "for each.",
                      quantity.name, values.size(), counted(stack_.channels, "channel")));
    }
    return valueOfChannel(values, stack_, channel_);
  }

  void take(const Quantity& quantity, Value stated, Value assumed = {}) {
    const Value given = givenFor(quantity);
    const double value = stated.value_or(NAN);
    const bool believed = value >= quantity.least && value <= quantity.most;
    if (stated && !believed) {
      conflict(fmt::format("The file's {} is not believable, and was not used.",
                           phrase(quantity, value)));
    }
    if (given && believed && std::abs(*given / value - 1) > 0.01) {
      conflict(fmt::format("The model has {}, but the file states {:.4g}{}.",
                           phrase(quantity, *given), value, quantity.unit),
               quantity.name);
    }
    const std::array<std::pair<Origin, Value>, 6> sources{
        {{Origin::Given, given},
         {Origin::File, believed ? stated : std::nullopt},
         {Origin::Beads, valueOfChannel(ofBeads_.*quantity.given, stack_, channel_)},
         {Origin::Fitted, valueOfChannel(fitted_.*quantity.given, stack_, channel_)},
         {Origin::Assumed, assumed},
         {Origin::Missing, 0}}};
    const auto [origin, first] =
        *std::ranges::find_if(sources, [](const auto& each) { return each.second.has_value(); });
    optics_.*quantity.value = *first;
    found_.origins[&quantity] = origin;
  }

  void conflict(std::string text, std::string_view setting = {}) {
    found_.conflicts.push_back({Note::Topic::Psf, std::move(text), true, setting});
  }

  const Recipe& recipe_;
  const StackInfo& stack_;
  std::int64_t channel_;
  ChannelInfo stated_;
  PsfModelSettings ofBeads_;
  PsfModelSettings fitted_;
  FoundOptics found_;
  Optics& optics_ = found_.optics;
};

bool comesFrom(const FoundOptics& found, const Quantity* quantity, Origin origin) {
  const auto entry = found.origins.find(quantity);
  return entry != found.origins.end() && entry->second == origin;
}

bool isAberrated(const Optics& optics) {
  return (optics.depth > 0 && optics.sampleIndex != optics.immersionIndex) ||
         optics.coverslip != optics.designCoverslip;
}

/// Other assumptions are those of an objective that is used as it was designed to be.
bool isRiskyToAssume(const Quantity* quantity, const Optics& optics) {
  return quantity == &kExcitation || quantity == &kPinhole ||
         (quantity == &kDepth && optics.sampleIndex != optics.immersionIndex);
}

/// The key of the first value that is risky to assume.
std::string_view firstGuess(const FoundOptics& found) {
  const auto* quantity = std::ranges::find_if(kQuantities, [&](const Quantity* each) {
    return comesFrom(found, each, Origin::Assumed) && isRiskyToAssume(each, found.optics);
  });
  return found.modality == Origin::Assumed || quantity == kQuantities.end() ? kModel.name
                                                                            : (*quantity)->name;
}

std::vector<std::string> phrasesFor(const FoundOptics& found, Origin origin, bool risky) {
  std::vector<std::string> phrases;
  if (found.modality == origin && risky == (origin == Origin::Assumed)) {
    phrases.push_back(fmt::format("model {}", kModel.nameOf(found.optics.modality)));
  }
  for (const Quantity* quantity : kQuantities) {
    const bool isPerfect = origin == Origin::Assumed && std::ranges::count(kFlaws, quantity) > 0;
    if (comesFrom(found, quantity, origin) && !isPerfect &&
        risky == (origin == Origin::Assumed && isRiskyToAssume(quantity, found.optics))) {
      phrases.push_back(phrase(*quantity, valueIn(found.optics, *quantity)));
    }
  }
  return phrases;
}

}  // namespace

bool FoundOptics::isOpen(const Quantity& quantity) const {
  return comesFrom(*this, &quantity, Origin::Assumed) ||
         comesFrom(*this, &quantity, Origin::Fitted);
}

double valueIn(const Optics& optics, const Quantity& quantity) {
  return &quantity == &kEffectiveAperture ? litAperture(optics) : optics.*quantity.value;
}

std::vector<bool> channelsNeedingPsf(Recipe recipe, const StackInfo& stack) {
  if (!uses(MethodKind::Deconvolve, recipe, stack)) {
    setMethodOfAll(recipe, MethodKind::Deconvolve);
  }
  return uses(MethodKind::Deconvolve, recipe, stack)
             ? channelsSolvedBy(MethodKind::Deconvolve, recipe, stack)
             : std::vector(stack.channels, true);
}

std::vector<FoundOptics> findOptics(const Recipe& recipe, const StackInfo& stack) {
  return tabulated(stack.channels,
                   [&](auto channel) { return Finder(recipe, stack, channel).find(); });
}

std::vector<const Parameter*> missingOptics(const Recipe& recipe, const StackInfo& stack) {
  std::vector<FoundOptics> channels = findOptics(recipe, stack);
  const std::vector<bool> needed = channelsNeedingPsf(recipe, stack);
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    channels[channel] = needed[channel] ? channels[channel] : FoundOptics();
  }
  std::vector<const Parameter*> missing;
  if (std::ranges::count(channels, Origin::Missing, &FoundOptics::modality) > 0) {
    missing.push_back(&kModel);
  }
  for (const Quantity* quantity : kQuantities) {
    if (std::ranges::any_of(channels, [&](const FoundOptics& found) {
          return comesFrom(found, quantity, Origin::Missing);
        })) {
      missing.push_back(quantity);
    }
  }
  const VoxelSize size = voxelSizeFor(recipe, stack.voxelSize);
  if (!size.x || !size.y || (!size.z && stack.extent.z != 1)) {
    missing.push_back(&kVoxelSize);
  }
  return missing;
}

std::string describeUnmodelled(const Recipe& recipe, const StackInfo& stack) {
  const std::vector<bool> needed = channelsNeedingPsf(recipe, stack);
  for (std::int64_t channel = 0; channel < stack.channels && !recipe.psfModel.modality; ++channel) {
    if (const std::string mode = stack.channel(channel).unmodelledMode;
        needed[channel] && !mode.empty()) {
      return fmt::format(
          "The stack was taken with {}, for which Limpid cannot compute a PSF. Give a measured one "
          "({}). To use the PSF of another kind of microscope all the same, choose it ({}).",
          mode, controlFor("psf"), controlFor(kModel.name));
    }
  }
  return {};
}

std::string describeFitted(const FoundOptics& found) {
  return fmt::format("{}", fmt::join(phrasesFor(found, Origin::Fitted, false), ", "));
}

std::vector<Note> describeOptics(const FoundOptics& found) {
  std::vector<Note> notes = found.conflicts;
  const auto list = [&](std::string_view heading, Origin origin, bool risky = false) {
    if (const std::vector<std::string> phrases = phrasesFor(found, origin, risky);
        !phrases.empty()) {
      notes.push_back({Note::Topic::Psf, fmt::format("{}: {}.", heading, fmt::join(phrases, ", ")),
                       risky, risky ? firstGuess(found) : ""});
    }
  };
  list("Optics as given", Origin::Given);
  list("Optics from the file", Origin::File);
  list("Optics fitted to beads", Origin::Beads);
  list("Optics fitted, which describe the blur and are no measurement of the sample",
       Origin::Fitted);
  list("Optics assumed", Origin::Assumed);
  list("Optics guessed, to be checked", Origin::Assumed, true);
  const Optics& optics = found.optics;
  if (isAberrated(optics) || found.direction == Origin::Fitted) {
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("{}Later planes are {} to lie {}{}.",
                     isAberrated(optics) ? "The PSF is lopsided along Z. " : "",
                     found.direction == Origin::Fitted ? "found"
                     : found.direction == Origin::File ? "stated"
                                                       : "taken",
                     optics.flipZ ? "nearer to the coverslip" : "deeper in the sample",
                     found.direction == Origin::Fitted ? "" : "; flip Z if they do not")});
  } else if (optics.depth > 0 && comesFrom(found, &kSampleIndex, Origin::Assumed)) {
    notes.push_back({Note::Topic::Psf,
                     "The depth has no effect without a sample index that differs from the "
                     "immersion's.",
                     true, kSampleIndex.name});
  }
  return notes;
}

}  // namespace limpid
