#pragma once

// Each step's name and settings, for recipe files, the command line and the window alike.

#include <span>

#include "core/job/step_setting.h"

namespace limpid {

struct StepKind {
  /// Beside the solve.
  enum class Place {
    OnlyBefore,  ///< It needs the camera's own values, or several frames.
    UsuallyBefore,
    UsuallyAfter
  };

  std::string_view name;
  std::string_view title;
  std::string_view help;
  Step initial;
  std::vector<StepSetting> settings;
  Place place = Place::UsuallyBefore;

  /// Throws UsageError if it has no such setting.
  const StepSetting& setting(std::string_view key) const;
};

/// In the order in which steps usually run.
std::span<const StepKind> stepKinds();

const StepKind& kindOf(const Step& step);

/// Throws UsageError if there is none.
const StepKind& kindNamed(std::string_view name);

/// Puts `step` before the first one that usually runs after it.
Step& insertInOrder(Steps& steps, Step step);

/// Throws UsageError, naming the step and its setting, if one is out of range or out of place.
void validateSteps(const Steps& before, const Steps& after);

/// Calls `visit` with each file that the steps read, and keeps what it makes of it.
void visitFiles(Steps& steps, const std::function<void(std::filesystem::path&)>& visit);

}  // namespace limpid
