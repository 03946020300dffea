#include "core/job/file_fields.h"

#include <nlohmann/json.hpp>

#include "core/io/axes.h"
#include "core/io/file_names.h"
#include "core/job/recipe_field.h"

namespace limpid {
namespace {

using namespace parameters;

RecipeField seriesField() {
  RecipeField field = textField(
      kSeries, "N|auto",
      [](const Recipe& r) { return r.reading.series ? std::to_string(*r.reading.series) : "auto"; },
      [](std::string_view text, Recipe& r) {
        r.reading.series = text == "auto"
                               ? std::optional<int>()
                               : parseWholeNumber({std::string(kSeries.name), std::string(text)});
      });
  field.toJson = [](const Recipe& r) {
    return r.reading.series ? Json(*r.reading.series) : Json("auto");
  };
  field.fromJson = [](const JsonField& json, Recipe& r) {
    r.reading.series = json.value == "auto" ? std::optional<int>() : json.wholeNumber();
  };
  field.validate = [](const Recipe& r) { kSeries.check(r.reading.series.value_or(1)); };
  return field;
}

RecipeField checkedText(const Parameter& parameter, const std::string& form,
                        std::string Reading::* member,
                        const std::function<void(std::string_view)>& check) {
  RecipeField field = textField(
      parameter, form, [=](const Recipe& r) { return r.reading.*member; },
      [=](std::string_view text, Recipe& r) { r.reading.*member = text; });
  field.validate = [=](const Recipe& r) { check(r.reading.*member); };
  return field;
}

}  // namespace

RecipeFields fileFields() {
  return {seriesField(),
          numberField(kLevel, "N", [](Recipe& r) -> int& { return r.reading.level; }),
          checkedText(kPlaneAxes, "AXES", &Reading::axes, parseAxes),
          checkedText(kNames, "PATTERN", &Reading::names, checkPattern),
          switchField(kPlain, [](Recipe& r) -> bool& { return r.reading.plain; })};
}

}  // namespace limpid
