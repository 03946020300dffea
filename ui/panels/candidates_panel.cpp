#include <QLabel>
#include <QPushButton>
#include <QRadioButton>
#include <QVBoxLayout>

#include "ui/model/session.h"
#include "ui/panels/panels.h"
#include "ui/widgets/section.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

QRadioButton* referenceButton(Session& session, std::optional<std::size_t> index) {
  auto* button = new QRadioButton(QObject::tr("Raw data"));
  button->setToolTip(QObject::tr("Shows this on the left, in Split and Side by side."));
  button->setAutoExclusive(false);
  QObject::connect(button, &QRadioButton::clicked, button,
                   [&session, index] { session.comparison.compareWith(index); });
  observe(session, button,
          [=, &session] { button->setChecked(session.comparison.reference() == index); });
  return button;
}

QWidget* candidateRow(Session& session, std::size_t index) {
  const auto& candidates = session.comparison.candidates();
  const auto link = [&](const QString& text, const QString& tip, const std::function<void()>& run) {
    QPushButton* button = linkButton(text, {}, tip);
    QObject::connect(button, &QPushButton::clicked, button, [&candidates, index, run] {
      if (index < candidates.size()) {
        run();
      }
    });
    return button;
  };
  QRadioButton* choice = referenceButton(session, index);
  choice->setMinimumWidth(1);
  QWidget* holder = row(
      {choice, nullptr,
       link(QObject::tr("Use these settings"), QObject::tr("Goes back to this pin's parameters."),
            [&, index] { session.recipe.adopt(candidates[index].recipe); }),
       link(QObject::tr("Remove"), QObject::tr("Forgets this pin."),
            [&, index] { session.comparison.unpin(index); })});
  QObject::connect(&session, &Model::changed, holder, [=, &candidates] {
    holder->setVisible(index < candidates.size());
    if (index < candidates.size()) {
      choice->setText(candidates[index].name + ":  " +
                      summarise(candidates[index], candidates).replace('&', "&&"));
      choice->setToolTip("<p>" + summarise(candidates[index], candidates).toHtmlEscaped() + "</p>");
    }
  });
  return holder;
}

}  // namespace

QWidget* candidatesPanel(Session& session) {
  auto* list = new QWidget;
  auto* layout = new QVBoxLayout(list);
  layout->setSpacing(2);
  layout->addWidget(referenceButton(session, std::nullopt));
  for (std::size_t index = 0; index < Comparison::kMostCandidates; ++index) {
    layout->addWidget(candidateRow(session, index));
  }
  QLabel* hint = wrappingLabel(
      QObject::tr("Pin a preview to keep it, then change the parameters and compare."), "muted");
  layout->addWidget(hint);
  observe(session, hint,
          [&session, hint] { hint->setVisible(session.comparison.candidates().empty()); });
  return column({list});
}

}  // namespace limpid::ui
