#pragma once

#include <functional>

#include "ui/widgets/actions.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {

class FileCommands;
class OrthoView;
class Session;

/// What commands act on.
struct CommandTargets {
  Session& session;
  FileCommands& files;
  OrthoView& view;
  QWidget& window;
  std::function<Theme()> theme;
  std::function<void(Theme)> setTheme;
  std::function<void(const QString& name)> showTab;
  std::function<void(const QString& name)> showControl;
  std::function<void()> showKeys;
  std::function<void()> showManual;
};

/// Every command of the window. `targets` must outlive them.
std::vector<Menu> commandTable(const CommandTargets& targets);

}  // namespace limpid::ui
