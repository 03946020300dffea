#pragma once

#include <functional>

#include "core/diagnostics/diagnosis.h"

class QWidget;

namespace limpid::ui {

/// Shows what `look` finds, in the background, and offers the self-test of its GPUs.
void showDiagnostics(QWidget& window, const std::function<Diagnosis()>& look = diagnose);

}  // namespace limpid::ui
