#include "ui/window/workbench.h"

#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>
#include <QVBoxLayout>
#include <algorithm>

#include "ui/model/settings.h"
#include "ui/model/text.h"
#include "ui/panels/panels.h"
#include "ui/panels/quality_panels.h"
#include "ui/view/ortho_view.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/section.h"
#include "ui/widgets/theme.h"
#include "ui/window/file_commands.h"
#include "ui/window/notes_panel.h"

namespace limpid::ui {
namespace {

/// The number that stands for each tab below the panes in the settings.
constexpr std::array kStoredTabs{6, 0, 1, 2};

QString resultState(const Session& session) {
  if (!session.result.exists()) {
    return {};
  }
  const QString state =
      session.result.file()
          ? QObject::tr("Result saved as %1.").arg(pathToQt(session.result.file()->filename()))
          : QObject::tr("Result not saved yet.");
  return session.resultIsCurrent() ? state
                                   : state + QObject::tr(" It was made with other parameters (%1).")
                                                 .arg(summarise(session.result.recipe()));
}

QString runText(MethodKind method) {
  return method == MethodKind::Deconvolve ? QObject::tr("Deconvolve")
         : method == MethodKind::Denoise  ? QObject::tr("Denoise")
                                          : QObject::tr("Apply steps");
}

/// Hides `panel` while its controls would act on nothing.
QWidget* forSolving(const Session& session, QWidget* panel) {
  QObject::connect(&session, &Model::changed, panel, [&session, panel] {
    panel->setVisible(session.channels.shown().method != MethodKind::None);
  });
  return panel;
}

/// Always in view, below the parameters.
QWidget* runButtons(const Session& session, const Actions& actions) {
  QLabel* state = wrappingLabel({}, "note");
  QLabel* plan = wrappingLabel({}, "note");
  plan->setObjectName("plan");
  QPushButton* deconvolve = actions.button("deconvolve");
  QPushButton* save = actions.button("save");
  QWidget* footer =
      stacked({state, row({actions.button("auto"), actions.button("pin"), actions.button("sweep")}),
               plan, row({deconvolve, save})},
              {12, 8, 12, 10});
  footer->setObjectName("footer");
  observe(session, footer, [=, &session] {
    deconvolve->setText(runText(session.channels.method()));
    plan->setText(session.plan.summary());
    plan->setVisible(!plan->text().isEmpty());
    state->setText(wrappable(resultState(session)));
    state->setVisible(session.result.exists());
    save->setVisible(session.result.exists());
    setStyleFlag(save, "primary", session.resultIsCurrent() && session.result.unsaved());
    setStyleFlag(deconvolve, "primary", !session.resultIsCurrent());
  });
  return footer;
}

/// What is folded away must not go unnoticed.
bool hasUnusualSettings(const Session& session) {
  const ChannelSettings& own = session.channels.chosen();
  return own.solver.boundary != Boundary::Open ||
         own.solver.backProjector != BackProjector::Adjoint ||
         own.solver.acceleration > Acceleration::Preconditioned || !own.scaleToWholePsf ||
         own.camera.switches != CameraSwitches() || session.plan.memoryLimit() || !session.live();
}

bool isDoubt(const Advice& advice) {
  return advice.gravity != Advice::Gravity::Informs;
}

}  // namespace

Workbench::Workbench(const CommandTargets& targets, Settings& settings, const Actions& actions)
    : targets_(targets),
      notes_(new NotesPanel(targets)),
      middle_(new QSplitter(Qt::Vertical)),
      tabs_(new QTabWidget),
      pages_(new QTabWidget) {
  Session& session = targets.session;
  QWidget* pins = candidatesPanel(session);
  pins->setObjectName("pins");
  tabs_->setObjectName("tabs");
  tabs_->setDocumentMode(true);
  tabs_->addTab(notes_, tr("Notes"));
  tabs_->addTab(registered(autoPanel(session), "reference/quality.md"), tr("Convergence"));
  tabs_->addTab(registered(profilePanel(session, actions), "reference/figures.md#line-profiles"),
                tr("Profile"));
  tabs_->addTab(registered(pins, "reference/window.md#comparing"), tr("Pins"));
  middle_->addWidget(&targets.view);
  middle_->addWidget(tabs_);
  middle_->setCollapsible(0, false);
  middle_->setStretchFactor(0, 1);
  middle_->setSizes({500, 150});

  pages_->setObjectName("pages");
  pages_->setDocumentMode(true);
  pages_->addTab(settingsColumn(actions), tr("Settings"));
  pages_->addTab(registered(reportPanel(session, actions), "reference/quality.md#the-report"),
                 tr("Report"));
  pages_->addTab(registered(queuePanel(session, settings,
                                       [&targets](const OpenRequest& request) {
                                         targets.files.open(request);
                                       }),
                            "reference/window.md#the-queue"),
                 tr("Queue"));

  addWidget(stackColumn(actions));
  addWidget(middle_);
  addWidget(pages_);
  setChildrenCollapsible(false);
  setStretchFactor(1, 1);
  setSizes({284, 700, 284});
  arrange();

  connect(pages_, &QTabWidget::currentChanged, this, &Workbench::arrange);
  connect(&targets.view, &OrthoView::filledChanged, this, &Workbench::arrange);
  connect(&session, &Session::stackOpened, this, [this, &session] {
    if (!session.isReviewing() || session.lacksRaw()) {
      pages_->setCurrentIndex(0);
    }
  });
  observe(session, this, [this] { showAdvice(); });
}

QWidget* Workbench::stackColumn(const Actions& actions) {
  using enum Note::Topic;
  Session& session = targets_.session;
  return column(
      {registered(stackPanel(session, actions), "reference/microscopes.md", {Stack, VoxelSize}),
       registered(channelsPanel(session), "reference/channels.md"),
       registered(psfPanel(session, actions), "reference/psf.md", {Psf}),
       registered(contrastPanel(session, actions), "reference/window.md#comparing")});
}

QWidget* Workbench::settingsColumn(const Actions& actions) {
  using enum Note::Topic;
  Session& session = targets_.session;
  QWidget* advanced = folded(
      tr("Advanced"), "advanced",
      stacked(
          {registered(forSolving(session, solverPanel(session)), "reference/window.md#advanced"),
           registered(cameraSwitchesPanel(session), "reference/camera.md"),
           registered(previewPanel(session), "reference/window.md#the-preview"),
           registered(resourcesPanel(session), "reference/large-stacks.md", {Device})}));
  auto* toggle = advanced->findChild<QPushButton*>("advanced");
  observe(session, toggle, [toggle, &session] {
    toggle->setText(toggle->text().left(2) +
                    (hasUnusualSettings(session) ? tr("Advanced (changed)") : tr("Advanced")));
  });
  QWidget* holder = stacked(
      {column({registered(forSolving(session, iterationsPanel(session)), "reference/quality.md",
                          {Quality, Solver}),
               registered(forSolving(session, regulariserPanel(session)), "reference/quality.md"),
               registered(stepsPanel(session), "reference/steps.md", {Steps}),
               registered(cameraPanel(session), "reference/camera.md", {Background}), advanced}),
       runButtons(session, actions)});
  holder->layout()->setSpacing(0);
  holder->setObjectName("settings");
  return holder;
}

QWidget* Workbench::registered(QWidget* panel, const char* page,
                               std::initializer_list<Note::Topic> topics) {
  panel->setProperty("manual", page);
  for (const Note::Topic topic : topics) {
    sections_[topic] = static_cast<Section*>(panel);
    connect(sections_[topic]->mark(), &QPushButton::clicked, this, [this] { showTab("notes"); });
  }
  return panel;
}

void Workbench::arrange() {
  constexpr int kUsualPage = 280;
  constexpr int kNarrowestWidePage = 420;
  constexpr int kWidePage = 460;
  const bool filled = targets_.view.isFilled();
  const bool usual = !filled && pages_->currentIndex() == 0;
  const bool wasUsual = !widget(0)->isHidden();
  if (wasUsual && !usual) {
    usualWidths_ = sizes();
  }
  pages_->setMinimumWidth(usual ? kUsualPage : kNarrowestWidePage);
  widget(0)->setVisible(usual);
  tabs_->setVisible(usual);
  pages_->setVisible(!filled);
  if (!usual) {
    setSizes({0, width() - kWidePage, kWidePage});
  } else if (!wasUsual) {
    setSizes({usualWidths_[0], width() - usualWidths_[0] - usualWidths_[2], usualWidths_[2]});
  }
}

void Workbench::showAdvice() {
  const std::vector<Advice> all = adviceOn(targets_.session);
  if (std::exchange(advice_, all) == all) {
    return;
  }
  notes_->setAdvice(all);
  const auto doubts = std::ranges::count_if(all, isDoubt);
  tabs_->setTabText(0, doubts > 0 ? tr("Notes (%1 to check)").arg(doubts) : tr("Notes"));
  std::map<Section*, QStringList> marks;
  QStringList controls;
  for (const Advice& advice : all | std::views::filter(isDoubt)) {
    marks[sections_.at(advice.topic)] << advice.headline.toHtmlEscaped();
    controls << advice.setting;
  }
  for (const auto& [topic, section] : sections_) {
    section->mark()->setVisible(marks.contains(section));
    section->mark()->setToolTip(
        marks.contains(section) ? "<p>" + marks[section].join("</p><p>") + "</p>" : QString());
  }
  for (QWidget* control : findChildren<QWidget*>()) {
    if (control->inherits("QLineEdit") || control->inherits("QComboBox")) {
      const QString name = control->objectName();
      setStyleFlag(control, "marked",
                   !name.isEmpty() &&
                       controls.contains(name.startsWith("voxel-size") ? name.chopped(2) : name));
    }
  }
}

void Workbench::showTab(const QString& name) {
  if (targets_.view.isFilled()) {
    targets_.view.toggleFilled();
  }
  auto* page = findChild<QWidget*>(name);
  pages_->setCurrentIndex(std::max(pages_->indexOf(page), 0));
  if (tabs_->indexOf(page) >= 0) {
    tabs_->setCurrentWidget(page);
  }
}

void Workbench::showControl(const QString& name) {
  showTab("settings");
  auto* control = findChild<QLineEdit*>(name) != nullptr ? findChild<QLineEdit*>(name)
                                                         : findChild<QWidget*>(name);
  if (control != nullptr) {
    reveal(*control);
  }
}

QString Workbench::manualPage() const {
  const QWidget* inUse =
      pages_->currentIndex() > 0 ? pages_->currentWidget() : window()->focusWidget();
  if (inUse == tabs_->tabBar()) {
    inUse = tabs_->currentWidget();
  }
  for (; inUse != nullptr; inUse = inUse->parentWidget()) {
    if (const QVariant page = inUse->property("manual"); page.isValid()) {
      return page.toString();
    }
  }
  return "reference/window.md";
}

void Workbench::restoreLayout(const Settings& settings) {
  restoreState(settings.bytes("columns"));
  middle_->restoreState(settings.bytes("rows"));
  const auto* stored =
      std::ranges::find(kStoredTabs, settings.value("tab").toInt(kStoredTabs.front()));
  tabs_->setCurrentIndex(
      stored != kStoredTabs.end() ? static_cast<int>(stored - kStoredTabs.begin()) : 0);
}

void Workbench::saveLayout(Settings& settings) {
  showTab("settings");
  settings.setBytes("columns", saveState());
  settings.setBytes("rows", middle_->saveState());
  settings.setValue("tab", kStoredTabs.at(tabs_->currentIndex()));
}

}  // namespace limpid::ui
