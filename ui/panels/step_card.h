#pragma once

#include <cstddef>

class QWidget;

namespace limpid::ui {

class Session;

/// The controls of one step. `index` counts through the steps before the solve and then those after
/// it. The card suits only the kind of step that is there now.
QWidget* stepCard(Session& session, std::size_t index);

}  // namespace limpid::ui
