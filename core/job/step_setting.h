#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job/operation.h"

namespace limpid {

/// One setting of a kind of step. It is read and written as text, which is empty where nothing is
/// set, so that recipe files, the command line and the window treat all settings alike.
struct StepSetting {
  enum class Form { Number, Numbers, Switch, Choice, File, Matrices, Box };

  struct Words {
    std::string_view name;   ///< Its key in a recipe.
    std::string_view label;  ///< For the window.
    std::string_view help;
  };

  Words words;
  Form form = Form::Number;
  std::string hint;  ///< What to type, such as "X,Y,Z".
  std::vector<std::string_view> options;
  std::function<std::string(const Step&)> get;
  std::function<void(Step&, std::string_view)> parse;

  /// Throws UsageError, naming the setting, if `text` is malformed or out of range.
  void set(Step& step, std::string_view text) const;
};

/// Each makes the setting for a member, which `StepMember` finds in a step.
namespace setting {

using Words = StepSetting::Words;

template <class T>
using StepMember = T& (*)(Step&);

template <class Kind, class T>
Kind ownerOf(T Kind::*);

template <auto Pointer>
auto& of(Step& step) {
  return std::get<decltype(ownerOf(Pointer))>(step).*Pointer;
}

StepSetting number(Words words, StepMember<double> member, double least, double most);
StepSetting channel(Words words, StepMember<int> member);
StepSetting lengths(Words words, StepMember<Vector3> member);
StepSetting numbers(Words words, StepMember<std::vector<double>> member);
StepSetting toggle(Words words, StepMember<bool> member);
StepSetting file(Words words, StepMember<std::filesystem::path> member);
StepSetting matrices(Words words, StepMember<std::vector<Affine>> member);
StepSetting box(Words words, StepMember<std::optional<Box>> member);

StepSetting choice(Words words, std::vector<std::string_view> options, int (*get)(Step&),
                   void (*set)(Step&, int));

/// `options` are in the order of the member's values.
template <auto Pointer>
StepSetting choice(Words words, std::vector<std::string_view> options) {
  return choice(
      words, std::move(options), [](Step& step) { return static_cast<int>(of<Pointer>(step)); },
      [](Step& step, int index) {
        of<Pointer>(step) = static_cast<std::decay_t<decltype(of<Pointer>(step))>>(index);
      });
}

}  // namespace setting
}  // namespace limpid
