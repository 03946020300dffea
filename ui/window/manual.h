#pragma once

#include <QString>

class QWidget;

namespace limpid::ui {

/// Shows a page of the manual, which is inside the program, such as "reference/psf.md#beads".
void showManual(const QString& page, QWidget& window);

}  // namespace limpid::ui
