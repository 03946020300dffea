#include "core/batch/channel_files.h"

#include <fmt/format.h>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/batch/stack_names.h"
#include "core/io/folders/file_names.h"
#include "core/io/folders/name_guessing.h"
#include "core/recipe/channels.h"

namespace limpid {
namespace {

/// Whether something else in the names, which no label explains, could be the channel.
bool varyUnexplained(const std::vector<std::string>& names) {
  return names.size() > 1 &&
         (mostAlike(names).size() < names.size() || guessPattern(names, "Z").doubtful);
}

}  // namespace

void assignChannels(const Batch& batch, Listing& listing) {
  const std::size_t listed = channelsInLists(batch.recipe);
  const auto& own = batch.recipe.channels;
  const std::size_t fewest =
      std::max<std::size_t>(listed, own.empty() ? 0 : own.rbegin()->first + 1);
  std::map<std::string, std::vector<BatchItem*>> byChannel;
  std::set<std::string> likeWells;
  for (BatchItem& item : listing.items) {
    if ((channelsInLists(item.job.recipe) > 1 || !own.empty()) &&
        item.stack.probe->info.channels == 1) {
      const std::string name = pathToText(item.stack.files.front().filename());
      const NamedChannel found = channelInName(name, batch.pattern);
      item.channel = found.text;
      byChannel[naturalKey(item.channel)].push_back(&item);
      if (found.mayBeWell) {
        likeWells.insert(name);
      }
    }
  }
  const bool doubtful = varyUnexplained({likeWells.begin(), likeWells.end()});
  const std::size_t named = byChannel.size() - byChannel.count("");
  // Settings for single channels say how many there are at least.
  const std::size_t channels = listed > 1 ? listed : std::max(fewest, named);
  if (channels == 1) {
    return;
  }
  std::size_t channel = 0;
  for (const auto& [key, items] : byChannel) {
    const bool known = !key.empty() && named == channels && channels >= fewest && !doubtful;
    for (BatchItem* item : items) {
      if (known) {
        keepOnlyChannel(item->job.recipe, channel, channels);
      } else if (item->row.state != BatchRow::State::Failed) {
        item->row.state = BatchRow::State::Failed;
        item->row.message = fmt::format(
            "The recipe is for {} channels, and this stack has one. {} Mark the channel in a "
            "pattern ({}), such as \"*_ch{{c}}_*\", or give a recipe for one channel.",
            channels,
            key.empty() ? "Its name does not say which."
            : doubtful  ? "More than one part of its name could say which."
                        : fmt::format("The names show {}.", counted(named, "channel")),
            controlFor("pattern"));
      }
    }
    if (known) {
      const auto& psfs = items.front()->job.recipe.psfs;
      listing.notes.push_back(
          {.text =
               fmt::format("Channel \"{}\" in the names ({}) is the recipe's channel {}{}.",
                           items.front()->channel, counted(std::ssize(items), "stack"), ++channel,
                           psfs.empty() ? "" : ", with " + quotePath(psfs.front().filename()))});
    }
  }
}

namespace {

/// A fit holds for one objective. Empty if there is no fit, or what is typed serves all stacks.
std::string objectiveToFit(const BatchItem& item) {
  const Recipe& recipe = item.job.recipe;
  const Objective& stated = item.stack.probe->info.objective;
  std::string name;
  if (recipe.psfs.empty() && recipe.fitPsf != false) {
    if (recipe.psfModel.numericalAperture.empty()) {
      name += fmt::format("/{:.2f}", stated.numericalAperture.value_or(0));
    }
    if (recipe.psfModel.immersionIndex.empty()) {
      name +=
          "/" + (stated.immersion.empty() ? fmt::format("{:.2f}", stated.immersionIndex.value_or(0))
                                          : stated.immersion);
    }
  }
  return name;
}

}  // namespace

void groupForAuto(const Batch& batch, Listing& listing) {
  for (BatchItem& item : listing.items) {
    const std::int64_t channels = item.stack.probe->info.channels;
    if (item.channel.empty() && channels == 1) {
      const NamedChannel found =
          channelInName(pathToText(item.stack.files.front().filename()), batch.pattern);
      item.job.choiceGroup = found.mayBeWell ? "" : naturalKey(found.text);
    } else {
      item.job.choiceGroup = naturalKey(item.channel);
    }
    item.job.choiceGroup += fmt::format("/{}{}", channels, objectiveToFit(item));
  }
}

}  // namespace limpid
