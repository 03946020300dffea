#include "core/steps/step_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/steps/step_kind.h"

namespace limpid {
namespace {

using Effect = StepFlag::Effect;

struct OwnedFlag : StepFlag {
  const StepKind* kind = nullptr;
  const StepSetting* setting = nullptr;  ///< Null for a switch that is about the step itself.
};

/// They are applied in this order, whatever order they are typed in.
std::vector<OwnedFlag> ownedFlags() {
  std::vector<OwnedFlag> all;
  for (const StepKind& kind : stepKinds()) {
    const auto first = std::ssize(all);
    for (const StepFlag& flag : kind.switches) {
      all.push_back({flag, &kind});
    }
    for (const StepSetting& setting : kind.settings) {
      for (const StepFlag& flag : setting.stepFlags) {
        all.push_back({flag, &kind, &setting});
      }
    }
    std::ranges::stable_sort(all.begin() + first, all.end(), {}, &OwnedFlag::effect);
  }
  return all;
}

/// Numbers can be typed, or saved in a file.
void setFromFlag(const StepSetting& setting, const std::string& text, Step& step) {
  const bool takesFile = setting.form == Form::Rows || setting.form == Form::Numbers;
  const bool looksTyped = setting.form == Form::Numbers || text.find_first_of("[;") < text.size() ||
                          text.find_first_not_of("0123456789+-., ") == std::string::npos;
  std::error_code absent;
  const bool isFile = takesFile && !text.empty() &&
                      (!looksTyped || std::filesystem::is_regular_file(textToPath(text), absent));
  try {
    FlagValue{{"", text}, setting.flags.front().form}.expect(!text.empty());
    setting.set(step, isFile ? readSmallFile(textToPath(text), "a file of numbers") : text);
    if (isFile && setting.text(step).empty()) {
      throw UsageError("It has no numbers.");
    }
  } catch (const UsageError& error) {
    if (isFile) {
      throw Error(fmt::format("{}: {}", quotePath(textToPath(text)), error.what()));
    }
    const std::string_view what = error.what();
    throw what.starts_with(setting.key) ? error
                                        : UsageError(fmt::format("{}: {}", setting.key, what));
  }
}

/// Returns whether there was a step for it.
bool applyFlag(const OwnedFlag& flag, const std::string& text, Steps& before, Steps& after) {
  const auto isOfKind = [&](const Step& step) { return &step.kind() == flag.kind; };
  const auto remove = [&] {
    return std::erase_if(before, isOfKind) + std::erase_if(after, isOfKind);
  };
  if (flag.effect == Effect::Adds && flag.setting == nullptr && text == "false") {
    remove();
    return true;
  }
  std::vector<Step*> targets;
  for (const auto& [steps, skipper] :
       {std::pair(&before, Effect::AddsAfter), std::pair(&after, Effect::AddsBefore)}) {
    for (Step& step : *steps) {
      if (flag.effect != skipper && isOfKind(step)) {
        targets.push_back(&step);
      }
    }
  }
  if (targets.empty() && flag.effect < Effect::Changes) {
    const bool later =
        flag.kind->place == StepKind::Place::UsuallyAfter && flag.effect != Effect::AddsBefore;
    targets = {flag.kind->add ? &flag.kind->add(before, after)
                              : &insertInOrder(later ? after : before, flag.kind->initial())};
  }
  if (flag.effect == Effect::MovesBefore && !targets.empty()) {
    const Step moved = *targets.front();
    remove();
    insertInOrder(text == "true" ? before : after, moved);
  } else if (flag.setting != nullptr) {
    for (Step* step : targets) {
      setFromFlag(*flag.setting, text, *step);
    }
  }
  return !targets.empty();
}

}  // namespace

std::vector<Flag> flagsOfSteps() {
  std::vector<Flag> flags;
  for (const OwnedFlag& owned : ownedFlags()) {
    Flag flag = owned.setting ? owned.setting->flags.front() : Flag{.kind = Flag::Kind::Switch};
    flag.name = owned.name;
    flag.help = fmt::format("{}{}{}", owned.help,
                            owned.help.empty() || flag.help.empty() ? "" : " ", flag.help);
    flag.help = flag.help.empty() ? owned.kind->help : flag.help;
    if (std::ranges::count(flags, flag.name, &Flag::name) == 0) {
      flags.push_back(flag);
    }
  }
  return flags;
}

void applyStepFlags(const GivenFlags& given, Steps& before, Steps& after) {
  const std::vector<OwnedFlag> all = ownedFlags();
  std::set<std::string> applied;
  for (const OwnedFlag& flag : all) {
    for (const GivenFlag& typed : given) {
      if (typed.name == flag.name && applyFlag(flag, typed.text, before, after)) {
        applied.insert(typed.name);
      }
    }
  }
  for (const OwnedFlag& flag : all) {
    if (std::ranges::count(given, flag.name, &GivenFlag::name) > 0 &&
        !applied.contains(std::string(flag.name))) {
      throw UsageError(fmt::format("{} belongs to a step such as {}, and there is none.",
                                   controlFor(flag.name), flag.kind->name));
    }
  }
}

}  // namespace limpid
