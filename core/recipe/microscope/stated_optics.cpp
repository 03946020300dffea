#include "core/recipe/microscope/stated_optics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "core/base/mapped.h"
#include "core/image/stack_channels.h"
#include "core/io/units.h"
#include "core/ops/geometry/channel_offset.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/voxel_checks.h"

namespace limpid {
namespace {

/// "Ch1" may be any dye.
bool namesADye(const std::string& name) {
  static const std::regex kNumbering(R"((c|ch|chan|channel|track|w)?[^a-z]*(t[0-9]+)?)");
  constexpr std::size_t kLongestNumbering = 24;
  return name.size() > kLongestNumbering || !std::regex_match(toLowerCase(name), kNumbering);
}

/// From 0 for the same channel. Infinite for another, and empty if nothing tells.
std::optional<double> differenceFrom(const Microscope& microscope, std::size_t place,
                                     const ChannelInfo& channel) {
  const std::string& name = microscope.channels[place];
  const bool areNamed = namesADye(name) && namesADye(channel.name);
  const bool sameName = areNamed && toLowerCase(name) == toLowerCase(channel.name);
  std::optional<double> emission = valueAtPlace(microscope.stated.psfModel.emission, place);
  emission = emission ? emission : valueAtPlace(microscope.settings.psfModel.emission, place);
  if (emission && channel.emission) {
    const double apart = std::abs(*emission - *channel.emission);
    return apart > kSameEmission ? HUGE_VAL : apart + (sameName ? 0 : 0.5);
  }
  return areNamed ? std::optional(sameName ? 0 : HUGE_VAL) : std::nullopt;
}

}  // namespace

Recipe opticsStatedBy(const StackInfo& stack) {
  Recipe stated{.voxelSize = hasPlaceholderPixels(stack) ? VoxelSize() : stack.voxelSize};
  const std::vector<FoundOptics> channels = findOptics({}, stack);
  for (const parameters::Quantity* quantity : parameters::kQuantities) {
    stated.psfModel.*quantity->given = mapped(channels, [&](const FoundOptics& found) {
      const auto origin = found.origins.find(quantity);
      return origin != found.origins.end() && origin->second == Origin::File
                 ? std::optional(found.optics.*quantity->value)
                 : std::nullopt;
    });
  }
  for (const ChannelInfo& channel : stack.channelInfo) {
    if (!channel.isTransmitted() && !stated.psfModel.modality) {
      stated.psfModel.modality = channel.modality;
    }
  }
  return stated;
}

bool valuesAgree(std::optional<double> one, std::optional<double> other) {
  return one && other && std::abs(*one - *other) <= 0.01 * std::abs(*other);
}

std::optional<double> valueAtPlace(const ChannelValues& values, std::size_t place) {
  return values.empty() ? std::nullopt : values[std::min(place, values.size() - 1)];
}

std::optional<double> valueOfMicroscope(const Microscope& microscope,
                                        const parameters::Quantity& quantity, std::size_t place) {
  const std::optional<double> own =
      valueAtPlace(microscope.settings.psfModel.*quantity.given, place);
  return own ? own : valueAtPlace(microscope.stated.psfModel.*quantity.given, place);
}

std::vector<std::optional<std::size_t>> placesOfChannels(const Microscope& microscope,
                                                         const StackInfo& stack) {
  const std::size_t count = microscope.channels.size();
  const bool sameCount = std::ssize(microscope.channels) == std::ssize(fluorescentChannels(stack));
  std::vector<std::optional<std::size_t>> places(stack.channels);
  for (std::size_t index = 0, rank = 0; index < places.size(); ++index) {
    const ChannelInfo channel = stack.channel(static_cast<std::int64_t>(index));
    if (channel.isTransmitted()) {
      continue;
    }
    double least = HUGE_VAL;
    // Its own rank is tried first, so that it wins a tie.
    for (std::size_t tried = 0; tried < count; ++tried) {
      const std::size_t place = (rank + tried) % count;
      const double difference =
          differenceFrom(microscope, place, channel)
              .value_or(sameCount && tried == 0 ? 2 * kSameEmission : HUGE_VAL);
      if (difference < least) {
        least = difference;
        places[index] = place;
      }
    }
    ++rank;
  }
  return places;
}

std::string contradictionOf(const Microscope& microscope, const StackInfo& stack) {
  using namespace parameters;
  const PsfModelSettings now = opticsStatedBy(stack).psfModel;
  const PsfModelSettings& usual = microscope.stated.psfModel;
  for (const Quantity* quantity : {&kAperture, &kImmersionIndex}) {
    const std::optional<double> value = std::ranges::max(now.*quantity->given);
    const std::optional<double> own = valueOfMicroscope(microscope, *quantity, 0);
    if (value && own && !valuesAgree(value, own) &&
        !valuesAgree(value, valueAtPlace(usual.*quantity->given, 0))) {
      return fmt::format("{} {:.4g}", quantity->noun, *value);
    }
  }
  const std::optional<double> magnification = stack.objective.magnification;
  if (magnification && microscope.magnification &&
      !valuesAgree(magnification, microscope.magnification)) {
    return fmt::format("a {:g}x objective", *magnification);
  }
  const std::optional<Modality> kind = microscope.settings.psfModel.modality;
  if (now.modality && (kind || usual.modality) && now.modality != kind &&
      now.modality != usual.modality) {
    return fmt::format("a {} microscope", kModel.nameOf(*now.modality));
  }
  return {};
}

}  // namespace limpid
