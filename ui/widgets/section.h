#pragma once

#include <QWidget>
#include <vector>

#include "core/base/observer.h"

class QHBoxLayout;
class QLabel;
class QPushButton;
class QVBoxLayout;

namespace limpid::ui {

/// A label that never reads its text as markup. `flag` picks a look from the style sheet.
QLabel* plainLabel(const QString& text = {}, const char* flag = nullptr);

/// The same, but it wraps rather than widen its panel.
QLabel* wrappingLabel(const QString& text = {}, const char* flag = nullptr);

/// A button that looks like a link.
QPushButton* linkButton(const QString& text, const QString& name, const QString& tip);

/// `text` with places to wrap inside its file names.
QString wrappable(QString text);

/// Widgets in a row. A null stands for the space that is left over.
QWidget* row(std::initializer_list<QWidget*> widgets);

/// One below the other.
QWidget* stacked(std::initializer_list<QWidget*> widgets, QMargins margins = {});

/// A row that starts with a label, in line with those above and below it.
QWidget* labelledRow(const QString& label, std::initializer_list<QWidget*> widgets);

/// Lines of notes, in a dialog or a report.
class NoteList : public QWidget {
 public:
  NoteList();
  void setNotes(const std::vector<Note>& notes);

 private:
  std::vector<Note> notes_;
};

/// A group of controls under a heading.
class Section : public QWidget {
 public:
  explicit Section(const QString& title);

  template <class Widget>
  Widget* add(Widget* widget) {
    addToBody(widget);
    return widget;
  }
  void addToHeading(QWidget* widget);

  /// Beside the title. It is hidden unless a note is about these controls.
  QPushButton* mark() const { return mark_; }

 private:
  void addToBody(QWidget* widget);

  QVBoxLayout* body_;
  QHBoxLayout* heading_;
  QPushButton* mark_;
};

/// Shown, with whatever folds it away, scrolled into view and given the focus.
void reveal(QWidget& control);

/// A button, such as "Advanced", that unfolds `content` below it.
QWidget* folded(const QString& title, const QString& name, QWidget* content);

/// Sections one below the other, which scroll if they must.
QWidget* column(std::initializer_list<QWidget*> sections);

}  // namespace limpid::ui
