#include "core/job/step_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/job/number_text.h"
#include "core/job/step_kinds.h"

namespace limpid {
namespace {

using Form = StepSetting::Form;

enum class Effect {
  Adds,        ///< Its step, unless the recipe has one.
  AddsBefore,  ///< The same, but only a step before the solve counts.
  AddsAfter,
  Changes,      ///< Every step of its kind.
  ChangesAll,   ///< Every step that has the setting.
  MovesBefore,  ///< Its step, to before the solve.
};

struct ShortFlag {
  std::string_view name;
  Effect effect;
  std::string_view kind;
  std::string_view setting;  ///< Empty for a switch that is about the step itself.
  std::string_view help;     ///< Goes before the setting's own.
};

// They are applied in this order, whatever order they are typed in.
constexpr auto kFlags = std::to_array<ShortFlag>({
    {"residual-charge", Effect::Adds, "residual-charge", "calibration"},
    {"dark", Effect::Adds, "shading", "dark", "Subtracts a dark frame."},
    {"flat", Effect::Adds, "shading", "flat", "Divides by a flat field."},
    {"dark-offset", Effect::Adds, "shading", "offset"},
    {"keep-dark-level", Effect::Changes, "shading", "keep-level"},
    {"hot-pixels", Effect::Adds, "hot-pixels"},
    {"hot-threshold", Effect::Adds, "hot-pixels", "threshold"},
    {"crop", Effect::Adds, "crop", "box", "Crops the input."},
    {"bleaching", Effect::Adds, "bleaching"},
    {"deskew", Effect::Adds, "deskew", "angle",
     "Deskews a scan whose voxel size in Z is its step."},
    {"axis", Effect::Changes, "deskew", "axis"},
    {"rotate", Effect::Changes, "deskew", "rotate"},
    {"deskew-first", Effect::MovesBefore, "deskew", "",
     "Deskews before the solve, which otherwise runs in skewed space."},
    {"matrix", Effect::Adds, "transform", "matrix", "Transforms the stack."},
    {"matrix-each", Effect::Changes, "transform", "each"},
    {"fit", Effect::Changes, "transform", "fit"},
    {"register", Effect::Adds, "register", "reference", "Shifts each time point onto a stack."},
    {"drift", Effect::Adds, "drift"},
    {"drift-against", Effect::Adds, "drift", "against"},
    {"match-channel", Effect::ChangesAll, "drift", "channel"},
    {"align-channels", Effect::Adds, "align-channels", "onto", "Registers the channels."},
    {"average", Effect::Adds, "average", "over", "Takes a weighted mean."},
    {"weights", Effect::Adds, "average", "weights"},
    {"sum", Effect::Adds, "average", "sum"},
    {"align", Effect::Changes, "average", "align"},
    {"gaussian-before", Effect::AddsBefore, "gaussian", "sigma", "Smooths before the solve."},
    {"gaussian", Effect::AddsAfter, "gaussian", "sigma", "Smooths the result."},
    {"kernel-x", Effect::Adds, "convolve", "kernel-x"},
    {"kernel-y", Effect::Adds, "convolve", "kernel-y"},
    {"kernel-z", Effect::Adds, "convolve", "kernel-z"},
    {"project", Effect::Adds, "project", "axis", "Projects the result."},
    {"projection", Effect::Adds, "project", "kind"},
    {"interpolation", Effect::ChangesAll, "deskew", "interpolation"},
    {"edges", Effect::ChangesAll, "convolve", "edges"},
});

bool concerns(const ShortFlag& flag, const StepKind& kind) {
  if (flag.effect != Effect::ChangesAll) {
    return kind.name == flag.kind;
  }
  return std::ranges::any_of(kind.settings, [&](const StepSetting& setting) {
    return setting.words.name == flag.setting;
  });
}

std::vector<Step*> targetsOf(const ShortFlag& flag, Recipe& recipe) {
  std::vector<Step*> targets;
  for (const auto& [steps, skipper] : {std::pair(&recipe.before, Effect::AddsAfter),
                                       std::pair(&recipe.after, Effect::AddsBefore)}) {
    for (Step& step : *steps) {
      if (flag.effect != skipper && concerns(flag, kindOf(step))) {
        targets.push_back(&step);
      }
    }
  }
  return targets;
}

/// An average has to precede the solve, and so then must the geometry that it is taken of.
Step& addAverage(Recipe& recipe) {
  step::Average average;
  const auto precedes = [](const Step& step) {
    return step.index() < Step(step::Average()).index();
  };
  while (!recipe.after.empty() && precedes(recipe.after.front())) {
    insertInOrder(recipe.before, recipe.after.front());
    recipe.after.erase(recipe.after.begin());
  }
  for (const Step& step : recipe.before) {
    if (const auto* transform = std::get_if<step::Transform>(&step)) {
      average.over = transform->each;
    }
  }
  return insertInOrder(recipe.before, average);
}

Step& addStep(const ShortFlag& flag, Recipe& recipe) {
  if (flag.effect >= Effect::Changes) {
    throw UsageError(
        fmt::format("--{} belongs to a step such as {}, and there is none.", flag.name, flag.kind));
  }
  const StepKind& kind = kindNamed(flag.kind);
  if (std::holds_alternative<step::Average>(kind.initial)) {
    return addAverage(recipe);
  }
  const bool after =
      kind.place == StepKind::Place::UsuallyAfter && flag.effect != Effect::AddsBefore;
  return insertInOrder(after ? recipe.after : recipe.before, kind.initial);
}

/// Numbers can be typed, or saved in a file.
void setFromFlag(const StepSetting& setting, const std::string& text, Step& step) {
  if (text.empty()) {
    throw UsageError(fmt::format("{}: Give {}, not nothing.", setting.words.name, setting.hint));
  }
  const bool takesFile = setting.form == Form::Matrices || setting.form == Form::Numbers;
  const bool looksTyped = setting.form == Form::Numbers || text.find_first_of("[;") < text.size();
  if (std::error_code absent;
      !takesFile || (looksTyped && !std::filesystem::is_regular_file(textToPath(text), absent))) {
    setting.set(step, text);
    return;
  }
  try {
    setting.parse(step, readNumberFile(textToPath(text)));
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: {}", quotePath(textToPath(text)), error.what()));
  }
}

void removeSteps(std::string_view kind, Recipe& recipe) {
  for (Steps* steps : {&recipe.before, &recipe.after}) {
    std::erase_if(*steps, [&](const Step& step) { return kindOf(step).name == kind; });
  }
}

void apply(const ShortFlag& flag, const std::string& text, Recipe& recipe) {
  if (flag.effect == Effect::Adds && flag.setting.empty() && text == "false") {
    removeSteps(flag.kind, recipe);
    return;
  }
  std::vector<Step*> targets = targetsOf(flag, recipe);
  if (targets.empty()) {
    targets = {&addStep(flag, recipe)};
  }
  if (flag.effect == Effect::MovesBefore) {
    const Step moved = *targets.front();
    removeSteps(flag.kind, recipe);
    insertInOrder(text == "true" ? recipe.before : recipe.after, moved);
  } else if (!flag.setting.empty()) {
    for (Step* step : targets) {
      setFromFlag(kindOf(*step).setting(flag.setting), text, *step);
    }
  }
}

Flag flagOf(const ShortFlag& flag) {
  const StepKind& kind = kindNamed(flag.kind);
  Flag described{.name = std::string(flag.name), .kind = Flag::Kind::Switch};
  if (flag.setting.empty()) {
    described.help = flag.help.empty() ? kind.help : flag.help;
    return described;
  }
  const StepSetting& setting = kind.setting(flag.setting);
  described.help =
      fmt::format("{}{}{}", flag.help, flag.help.empty() ? "" : " ", setting.words.help);
  described.form = setting.hint;
  described.kind = setting.form == Form::Switch ? Flag::Kind::Switch : Flag::Kind::Single;
  return described;
}

}  // namespace

std::vector<Flag> shortStepFlags() {
  std::vector<Flag> flags(kFlags.size());
  std::ranges::transform(kFlags, flags.begin(), flagOf);
  return flags;
}

void applyShortStepFlags(const GivenFlags& given, Recipe& recipe) {
  for (const ShortFlag& flag : kFlags) {
    for (const GivenFlag& typed : given) {
      if (typed.name == flag.name) {
        apply(flag, typed.text, recipe);
      }
    }
  }
}

}  // namespace limpid
