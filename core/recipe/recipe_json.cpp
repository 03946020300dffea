#include "core/recipe/recipe_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/errors.h"
#include "core/io/file_reference.h"
#include "core/io/publishing.h"
#include "core/recipe/levels_json.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/table.h"

namespace limpid {
namespace {

constexpr std::string_view kFormatKey = "limpid";
constexpr std::string_view kRunKey = "run";

/// The format that recipes and records are written in.
constexpr int kRecipeFormat = 2;

/// Rewrites the keys of a recipe of format 1 so that they mean what its user chose.
void migrateFromFormat1(Json& recipe) {
  // It was the default, and was written into every recipe.
  if (recipe.value("skip-saturated", Json()) == false) {
    recipe.erase("skip-saturated");
  }
}

Json toJson(const Recipe& recipe) {
  Json json{{kFormatKey, kRecipeFormat}};
  for (const RecipeOption& option : recipeOptions()) {
    if (option.shown != Shown::IfChanged || !isDefault(option, recipe)) {
      json[option.key] = option.toJson(recipe);
    }
  }
  return json;
}

std::string toText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void refuseUnknownKeys(const Json& json) {
  for (const auto& item : json.items()) {
    const std::string& key = item.key();
    if (key != kFormatKey && key != kRunKey &&
        std::ranges::count(recipeOptions(), key, &RecipeOption::key) == 0) {
      throw UsageError(fmt::format("\"{}\" is not a parameter. Check its spelling.", key));
    }
  }
}

}  // namespace

std::string recipeToJson(const Recipe& recipe) {
  return toText(toJson(recipe));
}

std::string provenanceToJson(const Recipe& recipe, const RunRecord& run,
                             const std::filesystem::path& holder) {
  Json record{{"version", LIMPID_VERSION}, {"device", run.device}, {"notes", Json::array()}};
  for (const Note& note : run.notes) {
    record["notes"].push_back(note.text);
  }
  for (const std::optional<Levels>& levels : run.frames) {
    record["frames"].push_back(levels ? recordOf(*levels) : Json());
  }
  for (const auto& [key, text] : run.findings) {
    record[key] = Json::parse(text);
  }
  Json json = toJson(recipe);
  json[kRunKey] = record;
  return publishRecord(toText(json), holder);
}

Recipe recipeFromJson(std::string_view text, const std::filesystem::path& holder) {
  Json json = parseRefusingRepeatedKeys(text);
  if (!json.is_object() || !json.contains(kFormatKey)) {
    throw UsageError(
        fmt::format("A recipe is a JSON object with \"{}\": {}.", kFormatKey, kRecipeFormat));
  }
  const int format = JsonField{kFormatKey, json[kFormatKey]}.wholeNumber();
  if (format < 1 || format > kRecipeFormat) {
    throw UsageError(
        fmt::format("It has format {}, and this Limpid reads formats 1 to {}. Update Limpid.",
                    format, kRecipeFormat));
  }
  if (format == 1) {
    migrateFromFormat1(json);
  }
  refuseUnknownKeys(json);
  Recipe recipe;
  for (const RecipeOption& option : recipeOptions()) {
    if (json.contains(option.key) && option.key != kChannelsKey) {
      option.fromJson({option.key, json[option.key]}, recipe);
    }
  }

  if (format == 1) {
    recipe.iterations = iterationsOf(recipe);  // Leaving them out did not ask for Auto.
  }
  if (json.contains(kChannelsKey)) {
    readChannels({kChannelsKey, json[kChannelsKey]}, recipe.iterations.has_value(), recipe);
  }
  validate(recipe);
  visitFiles(recipe, [&](std::filesystem::path& file) { file = locateFile(file, holder); });
  return recipe;
}

}  // namespace limpid
