#include "core/recipe/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/recipe/channels.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/table.h"

namespace limpid {
namespace {

std::string shellWord(const std::string& text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-./,:+").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) {
    return text;
  }
#ifdef _WIN32
  // No name holds a quote there, but backslashes before the closing one must be doubled.
  return '"' + text + text.substr(text.find_last_not_of('\\') + 1) + '"';
#else
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return word + "'";
#endif
}

/// Null if none of the options has it.
const Flag* flagAmong(const RecipeOptions& options, const GivenFlag& given) {
  for (const RecipeOption& option : options) {
    if (const auto flag = std::ranges::find(option.flags, given.name, &Flag::name);
        flag != option.flags.end()) {
      return &*flag;
    }
  }
  return nullptr;
}

std::string flagText(const GivenFlag& given) {
  if (flagAmong(recipeOptions(), given)->kind == Flag::Kind::Switch) {
    return fmt::format(" --{}{}", given.text == "true" ? "" : "no-", given.name);
  }
  return fmt::format(" --{} {}", given.name, shellWord(given.text));
}

/// Returns the keys that were set.
std::set<std::string_view> applyFlags(const GivenFlags& flags, Recipe& recipe) {
  std::set<std::string_view> keys;
  for (const RecipeOption& option : recipeOptions()) {
    GivenFlags own;
    for (const GivenFlag& given : flags) {
      const auto flag = std::ranges::find(option.flags, given.name, &Flag::name);
      if (flag == option.flags.end()) {
        continue;
      }
      if (flag->kind == Flag::Kind::Single &&
          std::ranges::count(own, given.name, &GivenFlag::name) > 0) {
        throw UsageError(fmt::format("{} is given twice.", controlFor(given.name)));
      }
      own.push_back(given);
    }
    if (!own.empty()) {
      option.fromFlags(own, recipe);
      keys.insert(option.key);
    }
  }
  return keys;
}

struct FlagsByChannel {
  GivenFlags shared;
  std::map<std::int64_t, GivenFlags> own;
};

FlagsByChannel sortByChannel(const GivenFlags& flags) {
  static const RecipeOptions kOfPsfs = psfOptions();
  FlagsByChannel sorted;
  GivenFlags* present = nullptr;
  for (const GivenFlag& given : flags) {
    if (given.name == parameters::kForChannel.name) {
      parameters::kForChannel.check(parseWholeNumber(given));
      present = &sorted.own[parseWholeNumber(given) - 1];
    } else if (present != nullptr && flagAmong(channelOptions(), given) != nullptr) {
      present->push_back(given);
    } else if (const Flag* flag = flagAmong(kOfPsfs, given);
               present && flag && flag->kind == Flag::Kind::Repeatable) {
      // It would seem to hold for that channel, and hold for all.
      throw UsageError(
          fmt::format("--{} does not go with --for-channel. Give it before the first "
                      "--for-channel: once for all channels, or once for each in order.",
                      given.name));
    } else {
      sorted.shared.push_back(given);
    }
  }
  return sorted;
}

}  // namespace

std::string pathArgument(const std::filesystem::path& path) {
  const std::string text = pathToText(path);
  return text.starts_with('-') ? "./" + text : text;
}

std::string commandLineFor(const Recipe& recipe, const std::filesystem::path& input,
                           const std::filesystem::path& output) {
  std::string command = "limpid deconvolve " + shellWord(pathArgument(input));
  for (const RecipeOption& option : recipeOptions()) {
    if (option.shown == Shown::Always || !isDefault(option, recipe)) {
      for (const GivenFlag& given : option.toFlags(recipe)) {
        command += flagText(given);
      }
    }
  }
  return command + " -o " + shellWord(pathArgument(output));
}

Recipe withFlags(Recipe recipe, const GivenFlags& flags) {
  const FlagsByChannel sorted = sortByChannel(flags);
  const BackProjector before = recipe.solver.backProjector;
  const std::set<std::string_view> keys = applyFlags(sorted.shared, recipe);
  const bool hasIterations = keys.contains(parameters::kIterations.name);
  if (!hasIterations) {
    dropUnsuitedIterations(recipe, before);
  }
  for (const std::string_view key : keys) {
    key == parameters::kMethod.name ? setMethodOfAll(recipe, recipe.method)
                                    : forgetOwnValues(recipe, {key});
  }
  validate(recipe);
  for (const auto& [channel, own] : sorted.own) {
    if (own.empty()) {
      throw UsageError(fmt::format(
          "No flag of the solver follows --for-channel {}. Put its flags after it.", channel + 1));
    }
    giveChannel(recipe, channel, hasIterations, [&](Recipe& one) { return applyFlags(own, one); });
  }
  return recipe;
}

}  // namespace limpid
