#include "core/recipe/channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/errors.h"
#include "core/options/json_field.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/options/table.h"

namespace limpid {
namespace {

using namespace parameters;

constexpr std::string_view kLeftAlone = R"("none")";

/// Calls `visit` with each list that has one value for all channels, or one for each.
template <class Visit>
void visitChannelLists(Recipe& recipe, const Visit& visit) {
  visit(recipe.psfs);
  for (ChannelValues* values : {&recipe.backgrounds, &recipe.noiseFloors, &recipe.gains}) {
    visit(*values);
  }
  for (const Quantity* quantity : kQuantities) {
    visit(recipe.psfModel.*quantity->given);
    visit(recipe.fitted.optics.*quantity->given);
  }
  if (step::Chromatic* correction = chromaticIn(recipe)) {
    visit(correction->offsets);
  }
}

std::size_t fluorescentBefore(std::int64_t channel, const StackInfo& stack) {
  return channel - std::ranges::count_if(stack.channelInfo | std::views::take(channel),
                                         &ChannelInfo::isTransmitted);
}

/// A level is a list in a recipe, and one number for a channel.
std::string ownValue(const RecipeOption& option, const Recipe& own) {
  const Json json = option.toJson(own);
  return (json.is_array() && json.size() == 1 && !json[0].is_object() ? json[0] : json).dump();
}

/// These describe a channel, and are no matter of taste.
bool staysOwn(const OwnValues::value_type& value) {
  const std::string& key = value.first;
  return key == kBackground.name || key == kNoiseFloor.name || key == kGain.name ||
         (key == kMethod.name && value.second == kLeftAlone);
}

void dropEmptyChannels(Recipe& recipe) {
  std::erase_if(recipe.channels, [](const auto& channel) { return channel.second.empty(); });
}

}  // namespace

bool fitsChannels(std::size_t count, const StackInfo& stack) {
  return count <= 1 || std::cmp_equal(count, stack.channels) ||
         count == fluorescentBefore(stack.channels, stack);
}

std::optional<std::size_t> placeOfChannel(std::size_t count, const StackInfo& stack,
                                          std::int64_t channel) {
  if (count == 1 || std::cmp_equal(count, stack.channels)) {
    return count == 1 ? 0 : channel;
  }
  const bool listed =
      count > 0 && fitsChannels(count, stack) && !stack.channel(channel).isTransmitted();
  return listed ? std::optional(fluorescentBefore(channel, stack)) : std::nullopt;
}

std::optional<double> valueOfChannel(const ChannelValues& values, const StackInfo& stack,
                                     std::int64_t channel) {
  const std::optional<std::size_t> place = placeOfChannel(values.size(), stack, channel);
  return place && *place < values.size() ? values[*place] : std::nullopt;
}

Recipe forChannel(const Recipe& recipe, const StackInfo& stack, std::int64_t channel) {
  Recipe own = recipe;
  own.channels.clear();
  for (ChannelValues* values : {&own.backgrounds, &own.noiseFloors, &own.gains}) {
    *values = {valueOfChannel(*values, stack, channel)};
  }
  own.method = stack.channel(channel).isTransmitted() ? MethodKind::None : own.method;
  if (const auto values = recipe.channels.find(channel); values != recipe.channels.end()) {
    for (const auto& [key, value] : values->second) {
      std::ranges::find(channelOptions(), key, &RecipeOption::key)
          ->fromJson({key, Json::parse(value)}, own);
    }
  }
  return own;
}

void editChannel(Recipe& recipe, const StackInfo& stack, std::int64_t channel,
                 const std::function<void(Recipe&)>& change) {
  Recipe own = forChannel(recipe, stack, channel);
  change(own);
  recipe.channels.erase(channel);
  const Recipe inherited = forChannel(recipe, stack, channel);
  for (const RecipeOption& option : channelOptions()) {
    if (std::string value = ownValue(option, own); value != ownValue(option, inherited)) {
      recipe.channels[channel][std::string(option.key)] = std::move(value);
    }
  }
}

void giveChannel(Recipe& recipe, std::int64_t channel, bool hasIterations,
                 const std::function<std::set<std::string_view>(Recipe&)>& read) {
  try {
    Recipe own = forChannel(recipe, {}, channel);
    const Recipe before = own;
    std::set<std::string_view> keys = read(own);
    if (!hasIterations && !keys.contains(kIterations.name)) {
      dropUnsuitedIterations(own, before.solver.backProjector);
    }
    if (own.iterations != before.iterations) {
      keys.insert(kIterations.name);
    }
    if (std::max({own.backgrounds.size(), own.noiseFloors.size(), own.gains.size()}) > 1) {
      throw UsageError("Give it one background, one noise floor and one gain.");
    }
    for (const RecipeOption& option : channelOptions()) {
      if (keys.contains(option.key)) {
        option.validate(own);
        recipe.channels[channel][std::string(option.key)] = ownValue(option, own);
      }
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("Channel {}: {}", channel + 1, error.what()));
  }
}

void setMethodOfAll(Recipe& recipe, MethodKind method) {
  recipe.method = method;
  for (auto& [channel, values] : recipe.channels) {
    if (const auto own = values.find(kMethod.name);
        own != values.end() && own->second != kLeftAlone) {
      own->second = Json(kMethod.nameOf(method)).dump();
    }
  }
}

void forgetOwnValues(Recipe& recipe, const std::vector<std::string_view>& keys) {
  for (auto& [channel, values] : recipe.channels) {
    std::erase_if(values,
                  [&](const auto& value) { return std::ranges::count(keys, value.first) > 0; });
  }
  dropEmptyChannels(recipe);
}

bool areChannelsLinked(const Recipe& recipe) {
  const OwnValues::value_type shared(kMethod.name, Json(kMethod.nameOf(recipe.method)).dump());
  return std::ranges::all_of(recipe.channels | std::views::values | std::views::join,
                             [&](const auto& value) { return staysOwn(value) || value == shared; });
}

void linkChannels(Recipe& recipe, const StackInfo& stack, std::int64_t channel) {
  const Recipe own = forChannel(recipe, stack, channel);
  for (const RecipeOption& option : channelOptions()) {
    if (!staysOwn({std::string(option.key), ownValue(option, own)}) && option.key != kMethod.name) {
      option.fromJson({option.key, option.toJson(own)}, recipe);
      forgetOwnValues(recipe, {option.key});
    }
  }
  if (own.method != MethodKind::None || recipe.method != MethodKind::None) {
    setMethodOfAll(recipe, own.method == MethodKind::None ? recipe.method : own.method);
  }
}

std::size_t channelsInLists(Recipe recipe) {
  std::size_t most = 1;
  visitChannelLists(recipe, [&](const auto& list) { most = std::max(most, list.size()); });
  return most;
}

void keepOnlyChannel(Recipe& recipe, std::size_t channel, std::size_t channels) {
  visitChannelLists(recipe, [&](auto& list) {
    if (list.size() == channels) {
      list = {list[channel]};
    }
  });
  const OwnValues own = recipe.channels[static_cast<std::int64_t>(channel)];
  recipe.channels = {{0, own}};
  dropEmptyChannels(recipe);
}

}  // namespace limpid
