#pragma once

class QStatusBar;
class QToolBar;

namespace limpid::ui {

class Actions;
class Session;

QToolBar* toolBar(Session& session, const Actions& actions);

/// The values under the pointer, and the progress of long work.
void fillStatusBar(QStatusBar& bar, const Session& session, const Actions& actions);

}  // namespace limpid::ui
