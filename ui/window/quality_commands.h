#pragma once

#include "ui/window/command_table.h"

namespace limpid::ui {

/// Auto, and making and saving the report.
std::vector<Command> qualityCommands(const CommandTargets& targets);

}  // namespace limpid::ui
