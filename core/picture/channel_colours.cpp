#include "core/picture/channel_colours.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/mapped.h"
#include "core/image/stack_channels.h"

namespace limpid {
namespace {

/// Each primary counts if it is at least half as strong as the strongest.
ColourMap nearestMap(const ChannelColour& colour) {
  using enum ColourMap;
  constexpr std::array kMaps{Grey, Red, Green, Yellow, Blue, Magenta, Cyan, Grey};
  const auto strong = [&](int part) {
    return 2 * colour[part] >= std::ranges::max(colour) ? 1 : 0;
  };
  return kMaps.at(strong(0) + 2 * strong(1) + 4 * strong(2));
}

/// From blue to red, if a few channels all state another emission.
std::optional<ColourMap> colourByEmission(const StackInfo& stack, std::int64_t index) {
  using enum ColourMap;
  static const std::map<std::size_t, std::vector<ColourMap>> kByCount{
      {2, {Green, Magenta}}, {3, {Cyan, Green, Magenta}}, {4, {Cyan, Green, Yellow, Magenta}}};
  std::set<double> emissions;
  for (const ChannelInfo& channel : stack.channelInfo) {
    if (!channel.isTransmitted() &&
        (!channel.emission || !emissions.insert(*channel.emission).second)) {
      return std::nullopt;
    }
  }
  const auto colours = kByCount.find(emissions.size());
  const auto own = emissions.find(stack.channel(index).emission.value_or(0));
  if (colours == kByCount.end() || own == emissions.end()) {
    return std::nullopt;
  }
  return colours->second.at(std::distance(emissions.begin(), own));
}

}  // namespace

std::vector<ColourMap> usualColours(const StackInfo& stack) {
  constexpr int kHues = 6;
  std::set<ColourMap> stated;
  std::size_t fluorescent = 0;
  for (const ChannelInfo& channel : stack.channelInfo) {
    fluorescent += channel.isTransmitted() ? 0 : 1;
    if (channel.colour && !channel.isTransmitted()) {
      stated.insert(nearestMap(*channel.colour));
    }
  }
  return tabulated(stack.channels, [&](std::int64_t index) {
    const ChannelInfo channel = stack.channel(index);
    if (stack.channels == 1 || channel.isTransmitted()) {
      return ColourMap::Grey;
    }
    return channel.colour && stated.size() == fluorescent
               ? nearestMap(*channel.colour)
               : colourByEmission(stack, index).value_or(static_cast<ColourMap>(1 + index % kHues));
  });
}

std::vector<std::int64_t> usualChannels(const StackInfo& stack) {
  constexpr std::size_t kMostInComposite = 4;
  std::vector<std::int64_t> channels = fluorescentChannels(stack);
  if (channels.empty() || channels.size() > kMostInComposite) {
    channels.resize(1);
  }
  return channels;
}

}  // namespace limpid
