#pragma once

#include "ui/widgets/actions.h"

namespace limpid::ui {

class Session;

void showKeysAndMouse(const std::vector<Menu>& menus, QWidget& window);
void showStackInformation(const Session& session, QWidget& window);
void showAbout(QWidget& window);

}  // namespace limpid::ui
