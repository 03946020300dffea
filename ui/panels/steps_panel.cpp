#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>
#include <algorithm>
#include <utility>

#include "core/recipe/chromatic_step.h"
#include "core/recipe/options/table.h"
#include "ui/model/step_edits.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/panels/step_card.h"

namespace limpid::ui {
namespace {

QPushButton* addButton(Session& session) {
  auto* add = new QPushButton(QObject::tr("Add"));
  add->setObjectName("add-step");
  add->setToolTip(QObject::tr("Deskew, transform, align, correct or filter the stack."));
  auto* menu = new QMenu(add);
  menu->setToolTipsVisible(true);
  for (const StepKind& kind : stepKinds()) {
    QAction* action = menu->addAction(toQt(kind.title), add, [&session, &kind] {
      session.recipe.edit([&](Recipe& recipe) {
        addStep(recipe, kind);
        if (step::Chromatic* correction = chromaticIn(recipe);
            correction != nullptr && correction->offsets.empty()) {
          correction->offsets.resize(session.stack().channels);  // Rows to type into.
        }
        if (session.lacksPsf()) {
          setMethodOfAll(recipe, MethodKind::None);
        }
      });
    });
    action->setObjectName("add-" + toQt(kind.name));
    action->setToolTip(toQt(kind.help));
  }
  QObject::connect(add, &QPushButton::clicked, menu,
                   [add, menu] { menu->popup(add->mapToGlobal(add->rect().bottomLeft())); });
  return add;
}

/// The cards of the steps on one side of the solve, which are remade when their kinds change.
QWidget* cardList(Session& session, Steps Recipe::* side) {
  auto* list = new QWidget;
  auto* cards = new QVBoxLayout(list);
  cards->setContentsMargins({});
  using Place = std::pair<std::size_t, const StepKind*>;
  observe(session, list, [=, &session, shown = std::vector<Place>()]() mutable {
    const Recipe& recipe = session.recipe.value();
    std::vector<Place> wanted;
    for (const Step& step : recipe.*side) {
      const std::size_t first = side == &Recipe::after ? recipe.before.size() : 0;
      wanted.emplace_back(first + wanted.size(), &step.kind());
    }
    list->setVisible(!wanted.empty());
    if (std::exchange(shown, wanted) != wanted) {
      qDeleteAll(list->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
      for (const Place& place : wanted) {
        cards->addWidget(stepCard(session, place.first));
      }
    }
  });
  return list;
}

QWidget* methodRow(Session& session) {
  QComboBox* box = comboBox(
      session, {QObject::tr("Deconvolve"), QObject::tr("Denoise"), QObject::tr("None: steps only")},
      {"method", "What is done between the steps above and those below. Only one needs a PSF."},
      [&session] { return static_cast<int>(session.channels.shown().method); },
      [&session](int index) {
        session.channels.edit(
            [&](Recipe& recipe) { recipe.method = static_cast<MethodKind>(index); });
      });
  return labelledRow(QObject::tr("Solve"), {box});
}

QWidget* psfGeometryRow(Session& session) {
  QComboBox* box = comboBox(
      session, {QObject::tr("Straight"), QObject::tr("Sheared like the stack")},
      parameters::kPsfGeometry,
      [&session] { return static_cast<int>(session.recipe.value().psfGeometry); },
      [&session](int index) {
        session.recipe.edit([&](Recipe& r) { r.psfGeometry = static_cast<PsfGeometry>(index); });
      });
  QWidget* holder = labelledRow(QObject::tr("PSF's file"), {box});
  observe(session, holder, [&session, holder] {
    const Recipe& recipe = session.recipe.value();
    holder->setVisible(session.deconvolves() && !recipe.psfs.empty() &&
                       std::ranges::any_of(allSteps(recipe), [](const Step& step) {
                         return step.kind().name == "deskew";
                       }));
  });
  return holder;
}

QString describe(const std::vector<Measurement>& measurements) {
  QStringList lines;
  std::string step;
  for (const Measurement& each : measurements) {
    if (std::exchange(step, each.step) != each.step) {
      lines << toQt(kindNamed(step).title);
    }
    lines << toQt(each.subject) + (each.poor() ? QObject::tr(" (POOR): ") : ": ") +
                 toQt(each.finding());
  }
  return lines.join('\n');
}

QWidget* measurementList(const Session& session) {
  auto* list = new QPlainTextEdit;
  list->setObjectName("measurements");
  list->setAccessibleName(QObject::tr("Measurements"));
  list->setToolTip(QObject::tr("Shifts are X, Y, Z. A score of 1 is a perfect match."));
  list->setReadOnly(true);
  list->setFixedHeight(7 * list->fontMetrics().lineSpacing());
  list->hide();
  observe(session, list, [&session, list, shown = std::shared_ptr<const Pipeline>()]() mutable {
    if (const auto now = session.steps.current(); std::exchange(shown, now) != now) {
      list->setPlainText(now ? describe(now->measurements()) : QString());
      list->setVisible(!list->document()->isEmpty());
    }
  });
  return list;
}

QString outcome(const Session& session) {
  if (allSteps(session.recipe.value()).empty()) {
    return QObject::tr("Add steps to deskew, align, correct or filter.");
  }
  if (!session.steps.current()) {
    return {};
  }
  const StackInfo& output = session.shownStack();
  return QObject::tr("Gives %1 voxels; their size is %2.")
      .arg(withTimesSigns(formatExtent(output.extent)),
           withTimesSigns(formatVoxelSize(output.voxelSize)).replace("um", "µm"));
}

}  // namespace

QWidget* stepsPanel(Session& session) {
  auto* section = new Section(QObject::tr("Steps"));
  section->addToHeading(addButton(session));
  section->add(cardList(session, &Recipe::before));
  section->add(methodRow(session));
  section->add(psfGeometryRow(session));
  section->add(cardList(session, &Recipe::after));
  QLabel* summary = section->add(wrappingLabel({}, "note"));
  section->add(measurementList(session));
  observe(session, summary, [&session, summary] {
    summary->setText(outcome(session));
    summary->setVisible(!summary->text().isEmpty());
  });
  return section;
}

}  // namespace limpid::ui
