#include "core/recipe/advice/differences.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/options/json_field.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/table.h"
#include "core/steps/step_kind.h"

namespace limpid {
namespace {

std::string wordsForStep(const Step& step) {
  std::string words(step.kind().name);
  for (const StepSetting& setting : step.kind().settings) {
    if (setting.form != Form::Rows && setting.text(step) != setting.text(step.kind().initial())) {
      words += fmt::format(" {} {}", setting.key, setting.text(step));
    }
  }
  return words;
}

std::vector<std::string> wordsForValues(const RecipeOption& option, const Recipe& recipe) {
  if (option.key == "before" || option.key == "after") {
    return mapped(option.key == "before" ? recipe.before : recipe.after, wordsForStep);
  }
  return mapped(option.toFlags(recipe), [&](const GivenFlag& flag) {
    return option.key == parameters::kPsf.name ? pathToText(textToPath(flag.text).filename())
                                               : flag.text;
  });
}

}  // namespace

std::string describeDifferences(const Recipe& recipe, std::span<const Recipe> others) {
  const std::array told{parameters::kIterations.name, regulariserOption().key, kChannelsKey};
  std::string text;
  for (const RecipeOption& option : recipeOptions()) {
    const auto differs = [&](const Recipe& other) {
      return option.toJson(other) != option.toJson(recipe);
    };
    if (std::ranges::count(told, option.key) == 0 && std::ranges::any_of(others, differs)) {
      std::string name(option.key);
      std::ranges::replace(name, '-', ' ');
      const std::vector<std::string> values = wordsForValues(option, recipe);
      text +=
          fmt::format("; {} {}{}", name, fmt::join(values, ", "), values.empty() ? "not set" : "");
    }
  }
  return text;
}

}  // namespace limpid
