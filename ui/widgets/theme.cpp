#include "ui/widgets/theme.h"

#include <QApplication>
#include <QPainter>
#include <QResource>
#include <QStyle>
#include <QStyleHints>
#include <QWidget>

// Resources in a static library are linked only if asked for, outside any namespace.
static void linkResources() {
  Q_INIT_RESOURCE(limpid);
}

namespace limpid::ui {
namespace {

const Colours kLight{.window = 0xe9ecf0,
                     .panel = 0xf7f8fa,
                     .field = 0xffffff,
                     .border = 0xcfd5dd,
                     .hover = 0xe0e6ed,
                     .text = 0x1d232b,
                     .muted = 0x5c6775,
                     .disabled = 0xa2aab5,
                     .accent = 0x0b7a96,
                     .onAccent = 0xffffff,
                     .warning = 0x975a00,
                     .warningPlate = 0xfdf0d2};

const Colours kDark{.window = 0x1d2127,
                    .panel = 0x252a32,
                    .field = 0x1a1e23,
                    .border = 0x3b434f,
                    .hover = 0x343c47,
                    .text = 0xe3e8ee,
                    .muted = 0x9aa5b3,
                    .disabled = 0x616b78,
                    .accent = 0x3fbdd8,
                    .onAccent = 0x06222b,
                    .warning = 0xf0b849,
                    .warningPlate = 0x3d3420};

const Colours* current = &kLight;

QPalette paletteOf(const Colours& c) {
  QPalette palette(c.panel, c.panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, c.text);
    palette.setColor(QPalette::Disabled, role, c.disabled);
  }
  palette.setColor(QPalette::Base, c.field);
  palette.setColor(QPalette::AlternateBase, c.panel);
  palette.setColor(QPalette::PlaceholderText, c.muted);
  palette.setColor(QPalette::Highlight, c.accent);
  palette.setColor(QPalette::HighlightedText, c.onAccent);
  palette.setColor(QPalette::Link, c.accent);
  return palette;
}

QString styleSheetOf(const Colours& c) {
  QString sheet = QString::fromUtf8(QResource(":/style.qss").uncompressedData());
  const std::initializer_list<std::pair<const char*, QColor>> names{
      {"@window", c.window},     {"@panel", c.panel},        {"@field", c.field},
      {"@border", c.border},     {"@hover", c.hover},        {"@text", c.text},
      {"@muted", c.muted},       {"@disabled", c.disabled},  {"@accent", c.accent},
      {"@onAccent", c.onAccent}, {"@plate", c.warningPlate}, {"@warning", c.warning}};
  for (const auto& [name, colour] : names) {
    sheet.replace(name, colour.name());
  }
  return sheet;
}

}  // namespace

void applyTheme(Theme theme) {
  linkResources();
  const bool systemIsDark = QApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
  current = theme == Theme::Dark || (theme == Theme::System && systemIsDark) ? &kDark : &kLight;
  if (qApp->styleSheet().isEmpty()) {
    QApplication::setStyle("Fusion");
    QFont font = QApplication::font();
    font.setFamilies({"Inter", "Segoe UI", "Ubuntu", "Noto Sans", font.family()});
    font.setPixelSize(13);
    QApplication::setFont(font);
    QApplication::setWindowIcon(QIcon(":/limpid.svg"));
  }
  QApplication::setPalette(paletteOf(*current));
  qApp->setStyleSheet(styleSheetOf(*current));
}

const Colours& colours() {
  return *current;
}

QIcon themedIcon(const QString& name) {
  const QIcon shape(":/icons/" + name + ".svg");
  QIcon icon;
  for (const int side : {18, 36, 54}) {
    for (const auto mode : {QIcon::Normal, QIcon::Disabled}) {
      QPixmap pixmap = shape.pixmap({side, side}, 1.0);
      QPainter painter(&pixmap);
      painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
      painter.fillRect(pixmap.rect(), mode == QIcon::Normal ? current->text : current->disabled);
      painter.end();
      icon.addPixmap(pixmap, mode);
    }
  }
  return icon;
}

void setStyleFlag(QWidget* widget, const char* flag, bool on) {
  if (widget->property(flag).toBool() != on) {
    widget->setProperty(flag, on);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
  }
}

}  // namespace limpid::ui
