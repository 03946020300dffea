#pragma once

#include <QStringList>
#include <functional>

class QWidget;

namespace limpid::ui {

class Actions;

/// What the window shows until a stack is open. `extra` goes below its buttons.
QWidget* welcomePage(const Actions& actions, const QStringList& recentFiles,
                     const std::function<void(const QString&)>& open, QWidget* extra);

}  // namespace limpid::ui
