#include "ui/widgets/section.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QTimer>

#include "ui/widgets/theme.h"

namespace limpid::ui {

QLabel* plainLabel(const QString& text, const char* flag) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  if (flag != nullptr) {
    label->setProperty(flag, true);
  }
  return label;
}

QLabel* wrappingLabel(const QString& text, const char* flag) {
  QLabel* label = plainLabel(text, flag);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  return label;
}

QPushButton* linkButton(const QString& text, const QString& name, const QString& tip) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setToolTip(tip);
  button->setProperty("link", true);
  return button;
}

QString wrappable(QString text) {
  return text.replace('_', QStringLiteral(u"_\u200b"));
}

QWidget* stacked(std::initializer_list<QWidget*> widgets, QMargins margins) {
  auto* holder = new QWidget;
  auto* layout = new QVBoxLayout(holder);
  layout->setContentsMargins(margins);
  layout->setSpacing(4);
  for (QWidget* widget : widgets) {
    layout->addWidget(widget);
  }
  return holder;
}

QWidget* row(std::initializer_list<QWidget*> widgets) {
  auto* holder = new QWidget;
  auto* layout = new QHBoxLayout(holder);
  layout->setContentsMargins({});
  layout->setSpacing(6);
  for (QWidget* widget : widgets) {
    if (widget != nullptr) {
      layout->addWidget(widget);
    } else {
      layout->addStretch(1);
    }
  }
  return holder;
}

QWidget* labelledRow(const QString& label, std::initializer_list<QWidget*> widgets) {
  QWidget* holder = row(widgets);
  QLabel* name = plainLabel(label, "muted");
  const QFontMetrics metrics = name->fontMetrics();
  name->setFixedWidth(
      std::max(metrics.horizontalAdvance("Acceleration"), metrics.horizontalAdvance(label)) + 2);
  name->setToolTip((*widgets.begin())->toolTip());
  static_cast<QBoxLayout*>(holder->layout())->insertWidget(0, name);
  return holder;
}

NoteList::NoteList() {
  auto* lines = new QVBoxLayout(this);
  lines->setContentsMargins({});
  lines->setSpacing(3);
  hide();
}

void NoteList::setNotes(const std::vector<Note>& notes) {
  if (notes == notes_) {
    return;
  }
  notes_ = notes;
  qDeleteAll(findChildren<QLabel*>());
  for (const Note& note : notes) {
    layout()->addWidget(wrappingLabel(wrappable(QString::fromStdString(note.text)),
                                      note.warning ? "warning" : "note"));
  }
  setVisible(!notes.empty());
}

Section::Section(const QString& title)
    : body_(new QVBoxLayout(this)), heading_(new QHBoxLayout), mark_(new QPushButton("!")) {
  setAttribute(Qt::WA_StyledBackground);
  setProperty("section", true);
  body_->setContentsMargins(12, 8, 12, 10);
  body_->setSpacing(5);
  body_->addLayout(heading_);
  heading_->addWidget(plainLabel(title, "heading"));
  heading_->addWidget(mark_);
  heading_->addStretch(1);
  mark_->setProperty("mark", true);
  mark_->setAccessibleName(tr("Notes on %1").arg(title));
  mark_->hide();
}

void Section::addToBody(QWidget* widget) {
  body_->addWidget(widget);
}

void Section::addToHeading(QWidget* widget) {
  setStyleFlag(widget, "small");
  heading_->addWidget(widget);
}

QWidget* folded(const QString& title, const QString& name, QWidget* content) {
  auto* toggle = new QPushButton("▸ " + title);
  toggle->setObjectName(name);
  toggle->setProperty("fold", true);
  toggle->setCheckable(true);
  content->hide();
  QObject::connect(toggle, &QPushButton::toggled, content, [=](bool open) {
    toggle->setText((open ? "▾" : "▸") + toggle->text().mid(1));
    content->setVisible(open);
  });
  QWidget* holder = stacked({toggle, content});
  holder->setProperty("folds", true);
  return holder;
}

void reveal(QWidget& control) {
  for (QWidget* outer = control.parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
    if (outer->property("folds").toBool()) {
      outer->findChild<QPushButton*>(Qt::FindDirectChildrenOnly)->setChecked(true);
    } else if (auto* area = qobject_cast<QScrollArea*>(outer)) {
      // Once what has been unfolded has its place.
      QTimer::singleShot(0, &control, [area, &control] { area->ensureWidgetVisible(&control); });
    }
  }
  control.setFocus(Qt::TabFocusReason);
}

QWidget* column(std::initializer_list<QWidget*> sections) {
  auto* content = new QWidget;
  auto* layout = new QVBoxLayout(content);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget* section : sections) {
    layout->addWidget(section);
  }
  layout->addStretch(1);
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidgetResizable(true);
  area->setWidget(content);
  area->setMinimumWidth(280);
  return area;
}

}  // namespace limpid::ui
