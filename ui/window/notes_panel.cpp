#include "ui/window/notes_panel.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "ui/widgets/section.h"
#include "ui/window/remedies.h"

namespace limpid::ui {

NotesPanel::NotesPanel(const CommandTargets& targets)
    : targets_(targets), lines_(stacked({}, {10, 6, 10, 6})) {
  setObjectName("notes");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(column({lines_}));
  setAdvice({});
}

void NotesPanel::setAdvice(const std::vector<Advice>& all) {
  for (QWidget* line : lines_->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    line->hide();
    line->setParent(nullptr);
    line->deleteLater();  // Its own button may be what has led here.
  }
  if (all.empty()) {
    lines_->layout()->addWidget(plainLabel(tr("There is nothing to check."), "muted"));
  }
  for (const Advice& advice : all) {
    lines_->layout()->addWidget(lineFor(advice));
  }
}

QWidget* NotesPanel::lineFor(const Advice& advice) const {
  const bool informs = advice.gravity == Advice::Gravity::Informs;
  QLabel* sign = plainLabel(informs                                          ? "·"
                            : advice.gravity == Advice::Gravity::StopsTheJob ? "×"
                                                                             : "!",
                            informs ? "muted" : "alert");
  sign->setFixedWidth(12);
  sign->setAlignment(Qt::AlignCenter);
  QLabel* headline = wrappingLabel(wrappable(advice.headline), informs ? "muted" : nullptr);
  headline->setObjectName("note-headline");
  headline->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  QWidget* top = row({sign, headline});
  QWidget* line = stacked({top});
  if (!advice.detail.isEmpty()) {
    QLabel* detail = wrappingLabel(wrappable(advice.detail), "note");
    detail->setContentsMargins(18, 0, 0, 2);
    line->layout()->addWidget(detail);
    detail->hide();
    QPushButton* more =
        linkButton(tr("More"), "note-more", "<p>" + advice.detail.toHtmlEscaped() + "</p>");
    more->setCheckable(true);
    connect(more, &QPushButton::toggled, detail, &QWidget::setVisible);
    top->layout()->addWidget(more);
  }
  if (const std::optional<Remedy> remedy = remedyOf(advice, targets_)) {
    auto* button = new QPushButton(remedy->label);
    button->setObjectName("remedy-" + advice.setting);
    button->setProperty("small", true);
    connect(button, &QPushButton::clicked, this, remedy->run);
    top->layout()->addWidget(button);
  }
  return line;
}

}  // namespace limpid::ui
