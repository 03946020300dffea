#pragma once

class QWidget;

namespace limpid::ui {

class Actions;
class Session;

/// The search's curves, and what it chose.
QWidget* autoPanel(Session& session);

QWidget* reportPanel(const Session& session, const Actions& actions);

}  // namespace limpid::ui
