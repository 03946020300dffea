#pragma once

// The table of a recipe's parts. Recipe files, flags, --help and "copy as command line" all come
// from it.

#include <functional>
#include <span>

#include "core/job/flag_value.h"
#include "core/job/json_field.h"
#include "core/job/parameters.h"

namespace limpid {

struct Flag {
  enum class Kind { Single, Repeatable, Switch };

  std::string name;
  std::string help;
  std::string form;  ///< For --help: "N", "X,Y,Z".
  Kind kind = Kind::Single;
};

/// One key of a recipe file, and the flags that set it.
struct RecipeField {
  /// Whether a default value is written too.
  enum class Shown { IfChanged, InRecipes, Always };

  std::string_view key;
  std::vector<Flag> flags;
  std::function<Json(const Recipe&)> toJson;
  std::function<void(const JsonField&, Recipe&)> fromJson;
  std::function<GivenFlags(const Recipe&)> toFlags;

  /// Receives its own flags in the order typed, if there are any. They replace what was there.
  std::function<void(const GivenFlags&, Recipe&)> fromFlags;

  /// Throws UsageError.
  std::function<void(const Recipe&)> validate = [](const Recipe&) {};

  Shown shown = Shown::IfChanged;

  bool isDefault(const Recipe& recipe) const;
};
using RecipeFields = std::vector<RecipeField>;

RecipeFields fileFields();
RecipeFields psfFields();
RecipeFields solverFields();
RecipeFields stepFields();

/// All of those.
const RecipeFields& recipeFields();

RecipeFields fieldsWithKeys(const std::vector<std::string_view>& keys);

/// Finds a value in a recipe, such as `[](Recipe& r) -> auto& { return r.iterations; }`.
template <class T>
using Member = T& (*)(Recipe&);

template <class T>
const T& valueIn(const Recipe& recipe, Member<T> member) {
  return member(const_cast<Recipe&>(recipe));
}

RecipeField numberField(const parameters::Number& number, const std::string& form,
                        Member<int> member);
RecipeField numberField(const parameters::Number& number, const std::string& form,
                        Member<double> member);

/// "auto" stands for no value.
RecipeField numberField(const parameters::Number& number, const std::string& form,
                        Member<std::optional<double>> member);

/// None, one for all channels, or one for each; "auto" stands for no value.
RecipeField numberField(const parameters::Number& number, const std::string& form,
                        Member<std::vector<std::optional<double>>> member);

RecipeField switchField(const parameters::Parameter& parameter, Member<bool> member);

RecipeField textField(const parameters::Parameter& parameter, const std::string& form,
                      const std::function<std::string(const Recipe&)>& get,
                      const std::function<void(std::string_view, Recipe&)>& set);

/// `member` is like a Member of the choice's enumeration.
template <class Enum, std::size_t Count>
RecipeField choiceField(const parameters::Choice<Enum, Count>& choice,
                        std::type_identity_t<Member<Enum>> member) {
  std::string form;
  for (const std::string_view option : choice.options) {
    form.append(form.empty() ? "" : "|").append(option);
  }
  return textField(
      choice, form,
      [=](const Recipe& recipe) { return std::string(choice.nameOf(valueIn(recipe, member))); },
      [=](std::string_view text, Recipe& recipe) { member(recipe) = choice.parse(text); });
}

RecipeField shown(RecipeField::Shown when, RecipeField field);

}  // namespace limpid
