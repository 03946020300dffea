#include "core/job/recipe_json.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/job/parameters.h"

namespace limpid {
namespace {

using Json = nlohmann::ordered_json;
using namespace parameters;

constexpr int kFormat = 1;
constexpr std::string_view kFormatKey = "limpid";
constexpr std::string_view kRegularisersKey = "regularisers";
constexpr std::string_view kRunKey = "run";

Json toJson(const Recipe& recipe) {
  Json json{{kFormatKey, kFormat}, {kPsf.name, Json::array()}};
  for (const auto& psf : recipe.psfs) {
    json[kPsf.name].push_back(pathToText(std::filesystem::absolute(psf)));
  }
  json[kPsfAsIs.name] = recipe.psfAsIs;
  json[kIterations.name] = recipe.iterations;
  json[kBackground.name] = recipe.backgrounds.empty() ? Json("auto") : Json::array();
  for (const std::optional<double> background : recipe.backgrounds) {
    json[kBackground.name].push_back(background ? Json(*background) : Json("auto"));
  }
  json[kRegularisersKey] = Json::array();
  for (const PNorm& term : recipe.solver.regularisers) {
    json[kRegularisersKey].push_back(
        {{"type", kPNorm.name}, {kExponent.name, term.p}, {kWeight.name, term.weight}});
  }
  json[kAcceleration.name] = kAcceleration.nameOf(recipe.solver.acceleration);
  json[kBoundary.name] = kBoundary.nameOf(recipe.solver.boundary);
  json[kSkipSaturated.name] = recipe.solver.skipSaturated;
  for (const int axis : kAxes) {
    const std::optional<double> side = recipe.voxelSize[axis];
    json[kVoxelSize.name].push_back(side ? Json(*side) : Json());
    if (recipe.region) {
      json[kRegion.name].push_back({recipe.region->origin[axis], recipe.region->end()[axis]});
    }
  }
  return json;
}

std::string toText(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// A value being read, which knows its key for the sake of messages.
struct Field {
  std::string_view key;
  const Json& value;

  void expect(bool holds, std::string_view what) const {
    if (!holds) {
      const std::string found = value.is_structured() ? "" : ", not " + value.dump();
      throw UsageError(fmt::format("\"{}\" must be {}{}.", key, what, found));
    }
  }

  double number() const {
    expect(value.is_number(), "a number");
    return value.get<double>();
  }

  int wholeNumber() const {
    expect(number() == std::round(number()) && std::abs(number()) <= 1e9, "a whole number");
    return static_cast<int>(number());
  }

  bool flag() const {
    expect(value.is_boolean(), "true or false");
    return value.get<bool>();
  }

  std::string text() const {
    expect(value.is_string(), "text in quotes");
    return value.get<std::string>();
  }

  /// A single value stands for a list of one.
  std::vector<Field> items() const {
    std::vector<Field> fields;
    if (!value.is_array()) {
      return {*this};
    }
    for (const Json& item : value) {
      fields.push_back({key, item});
    }
    return fields;
  }

  std::vector<Field> items(std::size_t count, std::string_view what) const {
    expect(value.is_array() && value.size() == count, what);
    return items();
  }
};

PNorm readRegulariser(const Field& field) {
  const Json& term = field.value;
  const auto has = [&](std::string_view type, std::size_t keys) {
    return term.is_object() && term.size() == keys && term.contains(kWeight.name) &&
           term.contains("type") && term["type"] == type;
  };
  const bool isPNorm = has(kPNorm.name, 3) && term.contains(kExponent.name);
  field.expect(
      isPNorm || has(kTotalVariation.name, 2),
      R"(a list of {"type": "tv", "weight": W} or {"type": "pnorm", "p": P, "weight": W})");
  return {.p = isPNorm ? Field{kExponent.name, term[kExponent.name]}.number() : 1,
          .weight = Field{kWeight.name, term[kWeight.name]}.number()};
}

VoxelSize readVoxelSize(const Field& field) {
  const std::vector<Field> sides = field.items(3, "[X, Y, Z], each a number or null");
  VoxelSize size;
  for (const int axis : kAxes) {
    if (!sides[axis].value.is_null()) {
      size[axis] = sides[axis].number();
    }
  }
  return size;
}

Box readRegion(const Field& field) {
  constexpr std::string_view kForm = "[[X0, X1], [Y0, Y1], [Z0, Z1]]";
  Box region;
  for (const int axis : kAxes) {
    const std::vector<Field> ends = field.items(3, kForm)[axis].items(2, kForm);
    region.origin[axis] = ends[0].wholeNumber();
    region.extent[axis] = ends[1].wholeNumber() - region.origin[axis];
  }
  return region;
}

void readField(const Field& field, Recipe& recipe) {
  const std::string_view key = field.key;
  if (key == kPsf.name) {
    for (const Field& item : field.items()) {
      recipe.psfs.push_back(textToPath(item.text()));
    }
  } else if (key == kPsfAsIs.name) {
    recipe.psfAsIs = field.flag();
  } else if (key == kIterations.name) {
    recipe.iterations = field.wholeNumber();
  } else if (key == kBackground.name) {
    for (const Field& item : field.value == "auto" ? std::vector<Field>() : field.items()) {
      const bool given = item.value.is_number();
      item.expect(given || item.value == "auto", "\"auto\" or a number, or one for each channel");
      recipe.backgrounds.push_back(given ? std::optional(item.number()) : std::nullopt);
    }
  } else if (key == kRegularisersKey) {
    for (const Field& item : field.items()) {
      recipe.solver.regularisers.push_back(readRegulariser(item));
    }
  } else if (key == kAcceleration.name) {
    recipe.solver.acceleration = kAcceleration.parse(field.text());
  } else if (key == kBoundary.name) {
    recipe.solver.boundary = kBoundary.parse(field.text());
  } else if (key == kSkipSaturated.name) {
    recipe.solver.skipSaturated = field.flag();
  } else if (key == kVoxelSize.name) {
    recipe.voxelSize = readVoxelSize(field);
  } else if (key == kRegion.name) {
    recipe.region = readRegion(field);
  } else if (key != kFormatKey && key != kRunKey) {
    throw UsageError(fmt::format("\"{}\" is not a parameter. Check its spelling.", key));
  }
}

/// JSON parsers let the last of two equal keys win; whoever edited the first would never know.
Json parseRefusingRepeatedKeys(std::string_view text) {
  constexpr int kDeepest = 16;
  std::map<int, std::set<std::string>> keysAtDepth;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kDeepest) {
      throw UsageError("It is nested more deeply than any recipe.");
    }
    if (event == Json::parse_event_t::object_start) {
      keysAtDepth[depth + 1].clear();
    } else if (event == Json::parse_event_t::key && !keysAtDepth[depth].insert(parsed).second) {
      throw UsageError(fmt::format("{} is given twice.", parsed.dump()));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw UsageError(
        fmt::format("It is not JSON in UTF-8: {}", what.substr(what.find(' ') + 1, 240)));
  }
}

}  // namespace

std::string recipeToJson(const Recipe& recipe) {
  return toText(toJson(recipe));
}

std::string provenanceToJson(const Recipe& recipe, const RunRecord& run) {
  Json record{{"version", LIMPID_VERSION}, {"device", run.device}, {"notes", Json::array()}};
  for (const Note& note : run.notes) {
    record["notes"].push_back(note.text);
  }
  for (const Levels& levels : run.frames) {
    record["frames"].push_back({{"background", levels.background},
                                {"background-doubtful", levels.backgroundIsDoubtful},
                                {"scale", levels.scale},
                                {"saturated", levels.saturatedVoxels},
                                {"non-finite", levels.nonFiniteVoxels},
                                {"negative", levels.negativeVoxels}});
  }
  Json json = toJson(recipe);
  json[kRunKey] = record;
  return toText(json);
}

Recipe recipeFromJson(std::string_view text) {
  const Json json = parseRefusingRepeatedKeys(text);
  if (!json.is_object() || !json.contains(kFormatKey)) {
    throw UsageError(
        fmt::format("A recipe is a JSON object with \"{}\": {}.", kFormatKey, kFormat));
  }
  if (const int format = Field{kFormatKey, json[kFormatKey]}.wholeNumber(); format != kFormat) {
    throw UsageError(fmt::format(
        "It has format {}, and this Limpid reads format {}. Update Limpid.", format, kFormat));
  }
  Recipe recipe;
  for (const auto& [key, value] : json.items()) {
    readField({key, value}, recipe);
  }
  validate(recipe);
  return recipe;
}

}  // namespace limpid
