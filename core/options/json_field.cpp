#include "core/options/json_field.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include <map>
#include <set>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/io/file_json.h"

namespace limpid {

void JsonField::expect(bool holds, std::string_view what) const {
  if (!holds) {
    const std::string found = value.is_structured() ? "" : ", not " + value.dump();
    throw UsageError(fmt::format("\"{}\" must be {}{}.", key, what, found));
  }
}

double JsonField::number() const {
  expect(value.is_number(), "a number");
  return value.get<double>();
}

int JsonField::wholeNumber() const {
  expect(number() == std::round(number()) && std::abs(number()) <= 1e9, "a whole number");
  return static_cast<int>(number());
}

bool JsonField::flag() const {
  expect(value.is_boolean(), "true or false");
  return value.get<bool>();
}

std::string JsonField::text() const {
  expect(value.is_string(), "text in quotes");
  return value.get<std::string>();
}

std::string JsonField::listAsText() const {
  expect(value.is_array(), "a list of numbers in square brackets");
  return value.dump();
}

std::filesystem::path JsonField::file() const {
  const std::optional<std::filesystem::path> path = fileFromJson(value);
  expect(path.has_value(), R"(text in quotes, or {"file": PATH, "sha256": 64 DIGITS})");
  return path.value_or("");
}

Box JsonField::box() const {
  constexpr std::string_view kForm = "[[X0, X1], [Y0, Y1], [Z0, Z1]]";
  Box box;
  for (const int axis : kAxes) {
    const std::vector<JsonField> ends = items(3, kForm)[axis].items(2, kForm);
    box.origin[axis] = ends[0].wholeNumber();
    box.extent[axis] = ends[1].wholeNumber() - box.origin[axis];
  }
  return box;
}

std::vector<JsonField> JsonField::items() const {
  const auto named = [&](const Json& item) { return JsonField{key, item}; };
  return value.is_array() ? mapped(value, named) : std::vector{*this};
}

std::vector<JsonField> JsonField::items(std::size_t count, std::string_view what) const {
  expect(value.is_array() && value.size() == count, what);
  return items();
}

JsonField JsonField::member(std::string_view name) const {
  expect(value.contains(name), fmt::format("an object with \"{}\"", name));
  return {name, value[name]};
}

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

Json boxToJson(const Box& box) {
  Json json;
  for (const int axis : kAxes) {
    json.push_back({box.origin[axis], box.end()[axis]});
  }
  return json;
}

}  // namespace limpid
