#pragma once

#include <functional>

// Each panel edits the session's models, and shows their state whenever they change.

class QWidget;

namespace limpid::ui {

class Actions;
struct OpenRequest;
class Session;
class Settings;

QWidget* stackPanel(Session& session, const Actions& actions);
/// A part of that.
QWidget* microscopeControls(Session& session, const Actions& actions);
QWidget* channelsPanel(Session& session);
QWidget* psfPanel(Session& session, const Actions& actions);
QWidget* contrastPanel(Session& session, const Actions& actions);

QWidget* iterationsPanel(Session& session);
QWidget* regulariserPanel(Session& session);
QWidget* stepsPanel(Session& session);
QWidget* cameraPanel(Session& session);
QWidget* cameraSwitchesPanel(Session& session);
QWidget* solverPanel(Session& session);
QWidget* previewPanel(Session& session);
QWidget* resourcesPanel(Session& session);

QWidget* profilePanel(Session& session, const Actions& actions);
QWidget* candidatesPanel(Session& session);
QWidget* queuePanel(Session& session, Settings& settings,
                    const std::function<void(const OpenRequest&)>& open);

}  // namespace limpid::ui
