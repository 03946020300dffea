#include "core/recipe/microscope/microscope.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"
#include "core/options/json_field.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/channels.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/microscope/stated_optics.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/resolve.h"
#include "core/recipe/voxel_checks.h"
#include "core/steps/kinds/deskew.h"

namespace limpid {
namespace {

using parameters::Quantity;
using ChannelPlaces = std::vector<std::optional<std::size_t>>;

constexpr std::array kCameraLists{&Recipe::backgrounds, &Recipe::noiseFloors, &Recipe::gains};

constexpr std::array kCameraKeys{parameters::kBackground.name, parameters::kNoiseFloor.name,
                                 parameters::kGain.name};

bool isOfSample(const Quantity* quantity) {
  using namespace parameters;
  return quantity == &kSampleIndex || quantity == &kDepth || quantity == &kCoverslip ||
         quantity == &kCoverslipIndex;
}

bool isStepOfMicroscope(const Step& step) {
  return step.as<step::Deskew>() != nullptr || step.as<step::Chromatic>() != nullptr;
}

/// One value if all are the same, and none if that is empty.
template <class T>
std::vector<T> collapsed(std::vector<T> values) {
  if (!values.empty() && std::ranges::count(values, values.front()) == std::ssize(values)) {
    values.resize(values.front() == T() ? 0 : 1);
  }
  return values;
}

/// A step keeps its place, since the order of the others may depend on it.
void replaceSteps(const Steps& from, Steps& to) {
  const auto kindOf = [](const Step& step) { return &step.kind(); };
  std::erase_if(to, [&](const Step& step) {
    return isStepOfMicroscope(step) && std::ranges::count(from, &step.kind(), kindOf) == 0;
  });
  for (const Step& step : from | std::views::filter(isStepOfMicroscope)) {
    if (const auto own = std::ranges::find(to, &step.kind(), kindOf); own != to.end()) {
      *own = step;
    } else {
      insertInOrder(to, step);
    }
  }
}

/// All of a microscope that is the same for every channel.
void copySharedSettings(const Recipe& from, Recipe& to) {
  to.psfAsIs = from.psfAsIs;
  to.psfGeometry = from.psfGeometry;
  to.psfModel.modality = from.psfModel.modality;
  to.psfModel.diffraction = from.psfModel.diffraction;
  to.psfModel.size = from.psfModel.size;
  to.psfModel.fromBeads = from.psfModel.fromBeads;
  to.psfModel.beadDiameter = from.psfModel.beadDiameter;
  to.beadFit = from.beadFit;
  to.camera = from.camera;
  for (Steps Recipe::* side : {&Recipe::before, &Recipe::after}) {
    replaceSteps(from.*side, to.*side);
  }
}

/// Offsets that know their emission need no order, and may be for more channels than the stack has.
void keepCorrection(Microscope& microscope, const StackInfo& stack) {
  step::Chromatic* correction = chromaticIn(microscope.settings);
  if (correction == nullptr || std::ranges::all_of(correction->offsets, [](const auto& each) {
        return each.emission.has_value();
      })) {
    return;
  }
  const std::vector<ChannelOffset> each = correction->offsetsFor(stack);
  correction->offsets =
      mapped(fluorescentChannels(stack), [&](auto channel) { return each[channel]; });
}

/// Gives one stack the values of a microscope.
class Outfitter {
 public:
  Outfitter(const Microscope& microscope, const StackInfo& stack)
      : microscope_(microscope),
        stack_(stack),
        channels_(fluorescentChannels(stack)),
        places_(placesOfChannels(microscope, stack)),
        now_(opticsStatedBy(stack)) {}

  ChannelValues optics(const Quantity& quantity) const {
    const bool isOfDye =
        &quantity == &parameters::kEmission || &quantity == &parameters::kExcitation;
    return collapsed(mapped(channels_, [&](std::int64_t channel) {
      return isOfDye && !places_[channel]
                 ? std::nullopt
                 : chosen(valueFor(microscope_.settings.psfModel.*quantity.given, channel),
                          valueFor(microscope_.stated.psfModel.*quantity.given, channel),
                          (now_.psfModel.*quantity.given)[channel]);
    }));
  }

  ChannelValues values(const ChannelValues& list) const {
    return collapsed(
        mapped(channels_, [&](std::int64_t channel) { return valueFor(list, channel); }));
  }

  std::optional<Modality> modality() const {
    const std::optional<Modality> own = microscope_.settings.psfModel.modality;
    return own || now_.psfModel.modality ? own : microscope_.stated.psfModel.modality;
  }

  std::optional<double> voxelSide(int axis) const {
    return chosen(microscope_.settings.voxelSize[axis], microscope_.stated.voxelSize[axis],
                  now_.voxelSize[axis]);
  }

  std::vector<std::filesystem::path> psfs() const {
    const std::vector<std::filesystem::path>& files = microscope_.settings.psfs;
    if (files.empty()) {
      return {};
    }
    const auto places =
        mapped(channels_, [&](std::int64_t channel) { return placeOf(channel, "PSF"); });
    if (microscope_.psfHasChannels &&
        !std::ranges::equal(places,
                            std::views::iota(std::size_t{0}, microscope_.channels.size()))) {
      throw Error(
          fmt::format("The microscope \"{}\" has all its PSFs in one file, and the stack has other "
                      "channels or another order. Save it with a PSF file for each channel.",
                      microscope_.name));
    }
    if (microscope_.psfLacksVoxelSize) {
      requireOwnVoxelSize();
    }
    return collapsed(mapped(
        places, [&](std::size_t place) { return files[std::min(place, files.size() - 1)]; }));
  }

  std::vector<ChannelOffset> offsets(const step::Chromatic& correction) const {
    const std::vector<ChannelOffset>& rows = correction.offsets;
    const auto statesEmission = [&](std::int64_t channel) {
      return stack_.channel(channel).emission.has_value();
    };
    if (rows.empty() || (rows.front().emission && std::ranges::all_of(channels_, statesEmission))) {
      correction.offsetsFor(stack_);
      return rows;
    }
    const std::vector<ChannelOffset> own = correction.offsetsFor(stackLike(microscope_));
    return mapped(channels_, [&](std::int64_t channel) {
      return own[placeOf(channel, "chromatic correction")];
    });
  }

 private:
  static std::optional<double> chosen(std::optional<double> own, std::optional<double> usual,
                                      std::optional<double> now) {
    return !now ? (own ? own : usual) : valuesAgree(now, usual) ? own : std::nullopt;
  }

  void requireOwnVoxelSize() const {
    const VoxelSize own = voxelSizeFor(microscope_.settings, microscope_.stated.voxelSize);
    for (const int axis : kAxes) {
      const std::optional<double> side = voxelSide(axis) ? voxelSide(axis) : now_.voxelSize[axis];
      if (own[axis] && !valuesAgree(own[axis], side)) {
        throw Error(fmt::format(
            "The PSF of the microscope \"{}\" states no voxel size, so it suits only voxels of {}. "
            "State that in the PSF's file, and save the microscope again.",
            microscope_.name, formatVoxelSize(own)));
      }
    }
  }

  /// A channel that it does not know gets only what all of its own share.
  std::optional<double> valueFor(const ChannelValues& list, std::int64_t channel) const {
    return places_[channel] || list.size() == 1 ? valueAtPlace(list, places_[channel].value_or(0))
                                                : std::nullopt;
  }

  std::size_t placeOf(std::int64_t channel, std::string_view what) const {
    if (!places_[channel]) {
      throw Error(fmt::format(
          "{} is none of the {} of the microscope \"{}\", which so has no {} for it.",
          nameOfChannel(stack_, channel), counted(std::ssize(microscope_.channels), "channel"),
          microscope_.name, what));
    }
    return places_[channel].value_or(0);
  }

  const Microscope& microscope_;
  const StackInfo& stack_;
  std::vector<std::int64_t> channels_;
  ChannelPlaces places_;
  Recipe now_;
};

void refuseOtherObjective(const Microscope& microscope, const StackInfo& stack) {
  if (const std::string other = contradictionOf(microscope, stack); !other.empty()) {
    throw Error(fmt::format("The stack states {}, so it is not from the microscope \"{}\" ({}).",
                            other, microscope.name, describeMicroscope(microscope)));
  }
}

/// How many things that the stack states agree with the microscope. 0 unless it is surely alike.
int likenessOf(const Microscope& microscope, const StackInfo& stack) {
  try {
    withMicroscope({}, microscope, stack);
  } catch (const Error&) {
    return 0;
  }
  const Recipe now = opticsStatedBy(stack);
  const std::optional<double> aperture = std::ranges::max(now.psfModel.numericalAperture);
  const bool samePixels = valuesAgree(now.voxelSize.x, microscope.stated.voxelSize.x) ||
                          valuesAgree(now.voxelSize.x, microscope.settings.voxelSize.x);
  const bool sameAperture = aperture && valueOfMicroscope(microscope, parameters::kAperture, 0);
  // Pixels alone say little of a microscope whose files say more.
  if (!sameAperture && (!samePixels || !microscope.stated.psfModel.numericalAperture.empty())) {
    return 0;
  }
  const ChannelPlaces places = placesOfChannels(microscope, stack);
  return (samePixels ? 4 : 0) + (sameAperture ? 4 : 0) +
         static_cast<int>(std::ssize(places) -
                          std::ranges::count(places, std::optional<std::size_t>()));
}

bool isCorrected(const StackInfo& stack) {
  const Json record = Json::parse(stack.provenance, nullptr, false);
  return std::ranges::any_of(std::array{"before", "after"}, [&](const char* side) {
    return record.contains(side) && std::ranges::any_of(record[side], [](const Json& each) {
             return each.contains("step") && each["step"] == std::string(step::Chromatic::kName);
           });
  });
}

}  // namespace

Microscope microscopeOf(std::string name, const Recipe& recipe, StackInfo stack) {
  if (stack.extent == Index3() && stack.channels == 1) {
    stack.channels = std::max<std::int64_t>(
        channelsInLists(recipe), recipe.channels.empty() ? 1 : recipe.channels.rbegin()->first + 1);
  }
  const std::vector<std::int64_t> channels = fluorescentChannels(stack);
  if (channels.empty()) {
    throw Error("The stack has no fluorescent channel to describe a microscope by.");
  }
  resolve(recipe, stack);
  const auto ofChannels = [&](const ChannelValues& list) {
    if (!fitsChannels(list.size(), stack)) {
      throw UsageError(fmt::format(
          "A list has {} values, and there are {}. Give one for all channels, or one for each.",
          list.size(), counted(stack.channels, "channel")));
    }
    return collapsed(
        mapped(channels, [&](auto channel) { return valueOfChannel(list, stack, channel); }));
  };
  const Recipe stated = opticsStatedBy(stack);
  Microscope microscope{std::move(name),
                        {.voxelSize = recipe.voxelSize},
                        {.voxelSize = stated.voxelSize, .psfModel = {stated.psfModel.modality}},
                        mapped(channels, [&](auto channel) { return stack.channel(channel).name; }),
                        stack.objective.magnification};
  Recipe& own = microscope.settings;
  copySharedSettings(recipe, own);
  for (const Quantity* quantity : parameters::kQuantities) {
    own.beadFit.optics.*quantity->given = ofChannels(recipe.beadFit.optics.*quantity->given);
    if (!isOfSample(quantity)) {
      own.psfModel.*quantity->given = ofChannels(recipe.psfModel.*quantity->given);
      microscope.stated.psfModel.*quantity->given = ofChannels(stated.psfModel.*quantity->given);
    }
  }
  for (ChannelValues Recipe::* list : kCameraLists) {
    own.*list = collapsed(mapped(channels, [&](auto channel) {
      return valueAtPlace(forChannel(recipe, stack, channel).*list, 0);
    }));
  }
  if (!recipe.psfs.empty()) {
    ofChannels(ChannelValues(recipe.psfs.size()));
    own.psfs = collapsed(mapped(channels, [&](auto channel) {
      return recipe.psfs[placeOfChannel(recipe.psfs.size(), stack, channel).value_or(0)];
    }));
    for (const std::filesystem::path& file : own.psfs) {
      const StackInfo psf = openStack(file)->info();
      microscope.psfHasChannels |= psf.channels > 1;
      microscope.psfLacksVoxelSize |= !psf.voxelSize.x || !psf.voxelSize.z;
    }
  }
  keepCorrection(microscope, stack);
  return microscope;
}

StackInfo stackLike(const Microscope& microscope) {
  const PsfModelSettings& stated = microscope.stated.psfModel;
  StackInfo stack{.channels = std::ssize(microscope.channels),
                  .voxelSize = microscope.stated.voxelSize};
  stack.objective = {valueAtPlace(stated.numericalAperture, 0),
                     microscope.magnification,
                     {},
                     valueAtPlace(stated.immersionIndex, 0)};
  for (std::size_t place = 0; place < microscope.channels.size(); ++place) {
    const std::optional<double> emission = valueAtPlace(stated.emission, place);
    stack.channelInfo.push_back(
        {.name = microscope.channels[place],
         .modality = stated.modality,
         .emission =
             emission ? emission : valueAtPlace(microscope.settings.psfModel.emission, place)});
  }
  return stack;
}

Recipe withMicroscope(Recipe recipe, const Microscope& microscope, const StackInfo& stack) {
  refuseOtherObjective(microscope, stack);
  const Outfitter outfitter(microscope, stack);
  const Recipe& own = microscope.settings;
  copySharedSettings(own, recipe);
  recipe.psfModel.modality = outfitter.modality();
  recipe.psfs = outfitter.psfs();
  recipe.voxelSize = voxelSizeOf(microscope, stack);
  for (const Quantity* quantity : parameters::kQuantities) {
    recipe.beadFit.optics.*quantity->given = outfitter.values(own.beadFit.optics.*quantity->given);
    if (!isOfSample(quantity)) {
      recipe.psfModel.*quantity->given = outfitter.optics(*quantity);
    }
  }
  forgetOwnValues(recipe, {kCameraKeys.begin(), kCameraKeys.end()});
  for (ChannelValues Recipe::* list : kCameraLists) {
    recipe.*list = outfitter.values(own.*list);
  }
  if (step::Chromatic* correction = chromaticIn(recipe)) {
    try {
      correction->offsets = outfitter.offsets(*correction);
    } catch (const UsageError& misfit) {
      throw Error(fmt::format(
          "The chromatic correction of the microscope \"{}\" does not suit the stack. {}",
          microscope.name, misfit.what()));
    }
  }
  return recipe;
}

VoxelSize voxelSizeOf(const Microscope& microscope, const StackInfo& stack) {
  const Outfitter outfitter(microscope, stack);
  return {outfitter.voxelSide(0), outfitter.voxelSide(1), outfitter.voxelSide(2)};
}

Microscope withCorrection(Microscope microscope, const ChromaticMeasurement& measurement) {
  refuseOtherObjective(microscope, measurement.stack);
  const StackInfo& beads = measurement.stack;
  if (isCorrected(beads)) {
    throw Error(
        "These beads are corrected already, so they show only what is left. Measure the raw "
        "beads.");
  }
  microscope.beadFieldWidth = beads.extent.x * beads.voxelSize.x.value_or(0);
  microscope.beadFieldHeight = beads.extent.y * beads.voxelSize.y.value_or(0);
  step::Chromatic correction = correctionOf(measurement);
  const StackInfo own = stackLike(microscope);
  if (!correction.offsets.front().emission ||
      !std::ranges::all_of(own.channelInfo,
                           [](const auto& each) { return each.emission.has_value(); })) {
    const ChannelPlaces places = placesOfChannels(microscope, measurement.stack);
    correction.offsets = tabulated(own.channels, [&](std::int64_t place) {
      const auto found =
          std::ranges::find(measurement.channels, std::optional<std::size_t>(place),
                            [&](const ChannelAlignment& each) { return places[each.channel]; });
      if (found == measurement.channels.end()) {
        throw Error(
            fmt::format("Nothing tells which of the beads' channels is channel {} of the "
                        "microscope \"{}\". Record the beads with the same channels as the stacks.",
                        place + 1, microscope.name));
      }
      ChannelOffset offset = found->offset;
      offset.emission.reset();
      return offset;
    });
  }
  setChromatic(microscope.settings, correction);
  return microscope;
}

void keepBeadField(const Microscope& earlier, Microscope& edited) {
  const step::Chromatic* before = chromaticIn(earlier.settings);
  const step::Chromatic* now = chromaticIn(edited.settings);
  if (before != nullptr && now != nullptr && before->offsets == now->offsets &&
      earlier.beadFieldWidth > 0) {
    edited.beadFieldWidth = earlier.beadFieldWidth;
    edited.beadFieldHeight = earlier.beadFieldHeight;
  }
}

const Microscope* matchingMicroscope(const std::vector<Microscope>& all, const StackInfo& stack) {
  const std::vector<int> likeness =
      mapped(all, [&](const Microscope& each) { return likenessOf(each, stack); });
  const auto best = std::ranges::max_element(likeness);
  return best != likeness.end() && *best > 0 ? &all[best - likeness.begin()] : nullptr;
}

bool haveSameMicroscope(const Recipe& one, const Recipe& other) {
  const auto partOf = [](const Recipe& recipe) {
    Recipe part{.psfs = recipe.psfs,
                .backgrounds = recipe.backgrounds,
                .noiseFloors = recipe.noiseFloors,
                .gains = recipe.gains,
                .voxelSize = recipe.voxelSize,
                .channels = recipe.channels};
    copySharedSettings(recipe, part);
    for (const Quantity* quantity : parameters::kQuantities) {
      part.psfModel.*quantity->given =
          isOfSample(quantity) ? ChannelValues() : recipe.psfModel.*quantity->given;
    }
    for (auto& [channel, values] : part.channels) {
      std::erase_if(values, [](const auto& value) {
        return std::ranges::count(kCameraKeys, value.first) == 0;
      });
    }
    std::erase_if(part.channels, [](const auto& own) { return own.second.empty(); });
    return part;
  };
  return partOf(one) == partOf(other);
}

bool areRecordedAlike(const StackInfo& one, const StackInfo& other) {
  const auto channelsOf = [](const StackInfo& stack) {
    return tabulated(stack.channels, [&](auto channel) { return stack.channel(channel); });
  };
  const auto samePixels =
      one.voxelSize.x == other.voxelSize.x || valuesAgree(one.voxelSize.x, other.voxelSize.x);
  // Files that state neither objective nor pixels have only their camera's frame in common.
  const bool saysLittle =
      !one.objective.numericalAperture && (!one.voxelSize.x || hasPlaceholderPixels(one));
  return one.objective == other.objective && channelsOf(one) == channelsOf(other) && samePixels &&
         one.scan.sheetAngle == other.scan.sheetAngle &&
         (!saysLittle || (one.extent.x == other.extent.x && one.extent.y == other.extent.y &&
                          one.type == other.type));
}

StackInfo withAllChannels(StackInfo stack, const Microscope& microscope) {
  if (stack.channels == 1 && !stack.channel(0).emission && stack.channel(0).name.empty() &&
      microscope.channels.size() > 1) {
    stack.channels = std::ssize(microscope.channels);
    stack.channelInfo.clear();
  }
  return stack;
}

}  // namespace limpid
