#pragma once

#include "ui/window/command_table.h"

namespace limpid::ui {

/// Saving, sharing and calibrating microscopes.
Menu microscopeMenu(const CommandTargets& targets);

}  // namespace limpid::ui
