// A fit's findings are an object in a recipe, and NAME=VALUE on the command line. The names are
// those of the optics.

#include <algorithm>

#include "core/base/errors.h"
#include "core/options/spelling.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/options/table.h"

namespace limpid {
namespace {

using FittedOption = Option<FittedPsf>;

FittedOption onFittedOptics(const RecipeOption& option) {
  const auto recipeOf = [](const FittedPsf& fitted) { return Recipe{.psfModel = fitted.optics}; };
  const auto through = [=](const auto& read) {
    return [=](const auto& given, FittedPsf& to) {
      Recipe recipe = recipeOf(to);
      read(given, recipe);
      to.optics = recipe.psfModel;
    };
  };
  return {option.key,
          option.flags,
          [=](const FittedPsf& from) { return option.toJson(recipeOf(from)); },
          through(option.fromJson),
          [=](const FittedPsf& from) { return option.toFlags(recipeOf(from)); },
          through(option.fromFlags),
          [=](const FittedPsf& from) { option.validate(recipeOf(from)); }};
}

const std::vector<FittedOption>& fittedOptions() {
  static const std::vector<FittedOption> all = [] {
    std::vector<FittedOption> options = mapped(opticsOptions(), onFittedOptics);
    options.push_back(optionFor<FittedPsf>(orNone(asNumber({{"deskewed"}, -90, 90})),
                                           [](auto& f) -> auto& { return f.deskewAngle; }));
    options.push_back(optionFor<FittedPsf>(asChoice<int, 2>({{"deskewed-along"}, {"x", "y"}}),
                                           [](auto& f) -> auto& { return f.deskewAxis; }));
    options.push_back(
        optionFor<FittedPsf>(asSwitch({"rotated"}), [](auto& f) -> auto& { return f.isRotated; }));
    options.push_back(optionFor<FittedPsf>(orNone(asNumber({{"from-z"}, 0, 1e9})),
                                           [](auto& f) -> auto& { return f.fromZ; }));
    options.push_back(optionFor<FittedPsf>(orNone(asNumber({{"to-z"}, 0, 1e9})),
                                           [](auto& f) -> auto& { return f.toZ; }));
    options.push_back(optionFor<FittedPsf>(orNone(asSwitch({"file-flip-z"})),
                                           [](auto& f) -> auto& { return f.fileFlipZ; }));
    return options;
  }();
  return all;
}

const FittedOption& fittedOptionNamed(std::string_view name) {
  const auto found = std::ranges::find(fittedOptions(), name, &FittedOption::key);
  if (found == fittedOptions().end()) {
    throw UsageError(fmt::format("A fit has no \"{}\". Check its spelling.", name));
  }
  return *found;
}

/// `fitted` must outlive them.
auto optionsSetIn(const FittedPsf& fitted) {
  return fittedOptions() | std::views::filter([&fitted](const FittedOption& each) {
           return fitted != FittedPsf() && each.toJson(fitted) != each.toJson({});
         });
}

Json fittedToJson(const FittedPsf& fitted) {
  Json json = Json::object();
  for (const FittedOption& option : optionsSetIn(fitted)) {
    json[option.key] = option.toJson(fitted);
  }
  return json;
}

FittedPsf fittedFromJson(const JsonField& field) {
  field.expect(field.value.is_object(), "an object of optics and their values");
  FittedPsf fitted;
  for (const auto& item : field.value.items()) {
    fittedOptionNamed(item.key()).fromJson({item.key(), item.value()}, fitted);
  }
  return fitted;
}

GivenFlags fittedToFlags(std::string_view name, const FittedPsf& fitted) {
  GivenFlags flags;
  for (const FittedOption& option : optionsSetIn(fitted)) {
    for (const GivenFlag& each : option.toFlags(fitted)) {
      flags.push_back({std::string(name), each.name + '=' + each.text});
    }
  }
  return flags;
}

FittedPsf fittedFromFlags(const GivenFlags& flags) {
  std::map<std::string, GivenFlags> byName;
  for (const GivenFlag& flag : flags) {
    const auto parts = FlagValue{flag, "NAME=VALUE, such as depth=8"}.split(flag.text, '=', 2);
    byName[std::string(parts[0])].push_back({std::string(parts[0]), std::string(parts[1])});
  }
  FittedPsf fitted;
  for (const auto& [name, own] : byName) {
    fittedOptionNamed(name).fromFlags(own, fitted);
  }
  return fitted;
}

RecipeOption findingsOption(const parameters::Parameter& parameter, FittedPsf Recipe::* place) {
  return {parameter.name,
          {{std::string(parameter.name), std::string(parameter.help), "NAME=VALUE",
            Flag::Kind::Repeatable}},
          [=](const Recipe& recipe) { return fittedToJson(recipe.*place); },
          [=](const JsonField& field, Recipe& recipe) { recipe.*place = fittedFromJson(field); },
          [=](const Recipe& recipe) { return fittedToFlags(parameter.name, recipe.*place); },
          [=](const GivenFlags& flags, Recipe& recipe) { recipe.*place = fittedFromFlags(flags); },
          [=](const Recipe& recipe) {
            for (const FittedOption& option : fittedOptions()) {
              option.validate(recipe.*place);
            }
          }};
}

}  // namespace

RecipeOption fittedPsfOption() {
  return findingsOption(parameters::kFittedPsf, &Recipe::fitted);
}

RecipeOption beadFitOption() {
  return findingsOption(parameters::kBeadFit, &Recipe::beadFit);
}

}  // namespace limpid
