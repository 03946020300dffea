#pragma once

#include <functional>
#include <optional>

#include "ui/model/guidance.h"
#include "ui/window/command_table.h"

namespace limpid::ui {

/// What a note's button does.
struct Remedy {
  QString label;
  std::function<void()> run;
};

/// Empty where the remedy lies at the microscope, or none is needed.
std::optional<Remedy> remedyOf(const Advice& advice, const CommandTargets& targets);

}  // namespace limpid::ui
