#pragma once

#include <QColor>
#include <QIcon>

namespace limpid::ui {

enum class Theme { System, Light, Dark };

struct Colours {
  QColor window;
  QColor panel;
  QColor field;
  QColor border;
  QColor hover;
  QColor text;
  QColor muted;
  QColor disabled;
  QColor accent;
  QColor onAccent;
  QColor warning;
  QColor warningPlate;
};

/// Sets the application's style, font, palette and icon.
void applyTheme(Theme theme);

/// Those of the theme that was last applied.
const Colours& colours();

/// One of resources/icons, in the colour of text.
QIcon themedIcon(const QString& name);

/// Sets a property that the style sheet selects by.
void setStyleFlag(QWidget* widget, const char* flag, bool on = true);

}  // namespace limpid::ui
