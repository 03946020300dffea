#include "ui/window/bars.h"

#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "ui/model/scene.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/section.h"

namespace limpid::ui {
namespace {

QWidget* spacer() {
  auto* widget = new QWidget;
  widget->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  return widget;
}

QWidget* modeButtons(const Actions& actions) {
  const auto button = [&](const char* id) {
    auto* segment = new QToolButton;
    segment->setDefaultAction(actions[id]);
    segment->setProperty("segment", true);
    return segment;
  };
  QWidget* modes = row({button("raw"), button("result"), button("split"), button("side-by-side"),
                        button("residual")});
  modes->setObjectName("modes");
  modes->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  return modes;
}

QComboBox* deviceBox(Session& session) {
  auto* box = new QComboBox;
  box->setObjectName("device");
  box->setAccessibleName(QObject::tr("Device"));
  box->setPlaceholderText(QObject::tr("No device yet"));
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  QObject::connect(box, &QComboBox::activated, box,
                   [&session](int index) { session.devices.choose(index); });
  observe(session, box, [&session, box] {
    const Devices& all = session.devices.all();
    for (int i = box->count(); i < std::ssize(all.backends); ++i) {
      const bool gpu = all.backends[i]->id() != "cpu";
      box->addItem((gpu ? QObject::tr("GPU: ") : QString()) + toQt(all.backends[i]->name()),
                   toQt(all.backends[i]->id()));
    }
    const auto& current = session.devices.current();
    box->setCurrentIndex(current ? box->findData(toQt(current->id())) : -1);
    box->setToolTip(QObject::tr("Where previews and jobs are computed."));
  });
  return box;
}

QString readout(const Session& session) {
  if (!session.hasStack()) {
    return {};
  }
  const Index3 at = session.position.pointer().value_or(session.position.crosshair());
  const VoxelSize size = session.shownStack().voxelSize;
  QStringList parts;
  for (const int axis : kAxes) {
    parts << QChar('x' + axis) + (size[axis]
                                      ? QString(" %1 µm").arg(at[axis] * *size[axis], 0, 'f', 2)
                                      : QString(" %1 px").arg(at[axis]));
  }
  // A projection shows other voxels than those at the crosshair's depth.
  if (session.comparison.projects()) {
    return parts.join("     ");
  }
  const auto add = [&](const QString& name, const Picture& picture) {
    if (const auto value = valueAt(picture, session.position.frame(), at)) {
      parts << name + ' ' + formatValue(*value);
    }
  };
  if (!session.lacksRaw()) {
    add(QObject::tr("raw"), session.raw.picture());
  }
  add(session.shown().outOfDate ? QObject::tr("earlier result") : QObject::tr("result"),
      session.shown().picture);
  add(QObject::tr("residual"), session.shown().residual);
  return parts.join("     ");
}

struct Activity {
  QString text;
  std::optional<double> progress;
};

QString timeLeft(std::optional<double> seconds) {
  return seconds ? QObject::tr(", %1 left").arg(toQt(formatSeconds(*seconds))) : QString();
}

QString runningText(MethodKind method) {
  return method == MethodKind::Deconvolve ? QObject::tr("Deconvolving")
         : method == MethodKind::Denoise  ? QObject::tr("Denoising")
                                          : QObject::tr("Applying the steps");
}

Activity activityOf(const Session& session) {
  const ResultModel& result = session.result;
  if (result.busy()) {
    const bool solving = result.activity() == ResultModel::Activity::Solving;
    return {(solving ? runningText(result.runningMethod()) : QObject::tr("Saving")) +
                timeLeft(result.secondsLeft()),
            result.progress()};
  }
  if (session.quality.busy()) {
    return {QObject::tr("Checking the result"), session.quality.progress()};
  }
  if (session.fit.busy()) {
    return {session.waitsForAuto() ? QObject::tr("Fitting the PSF, then deconvolving")
                                   : QObject::tr("Fitting the PSF"),
            session.fit.progress()};
  }
  if (session.automatic.searching()) {
    return {session.waitsForAuto() ? QObject::tr("Choosing settings, then deconvolving")
                                   : QObject::tr("Choosing settings"),
            session.automatic.progress()};
  }
  if (session.opening()) {
    return {QObject::tr("Opening"), 0};
  }
  if (session.steps.progress()) {
    return {QObject::tr("Measuring"), session.steps.progress()};
  }
  for (const FrameStore* frames : {&session.raw, &session.prepared}) {
    if (frames->progress()) {
      return {QObject::tr("Reading"), frames->progress()};
    }
  }
  if (session.inputs.loadingPsfs()) {
    return {QObject::tr("Preparing the PSF"), 0};
  }
  if (session.preview.busy()) {
    return {QObject::tr("Previewing"), session.preview.progress()};
  }
  return {};
}

}  // namespace

QToolBar* toolBar(Session& session, const Actions& actions) {
  auto* bar = new QToolBar;
  bar->setMovable(false);
  bar->setContextMenuPolicy(Qt::PreventContextMenu);
  bar->setIconSize({18, 18});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  bar->addActions({actions["open"], actions["save"], actions["export-figure"]});
  auto* recipe = new QToolButton;
  recipe->setText(QObject::tr("Recipe"));
  recipe->setToolTip(QObject::tr("Load, save or copy the parameters"));
  recipe->setPopupMode(QToolButton::InstantPopup);
  recipe->setMenu(new QMenu(recipe));
  recipe->menu()->addActions(
      {actions["load-recipe"], actions["save-recipe"], actions["copy-command"]});
  bar->addWidget(recipe);
  bar->addSeparator();
  for (const char* id : {"undo", "redo", "fit"}) {
    bar->addAction(actions[id]);
    static_cast<QToolButton*>(bar->widgetForAction(actions[id]))
        ->setToolButtonStyle(Qt::ToolButtonIconOnly);
  }
  bar->addWidget(spacer());
  bar->addWidget(modeButtons(actions));
  auto* projection = new QToolButton;
  projection->setDefaultAction(actions["project"]);
  projection->setProperty("segment", true);
  bar->addWidget(projection);
  bar->addWidget(spacer());
  QLabel* noGpu = plainLabel({}, "muted");
  bar->addWidget(row({noGpu, deviceBox(session)}));
  observe(session, noGpu, [&session, noGpu] {
    const Devices& all = session.devices.all();
    const QString why = toQt(all.whyNoGpu + all.passedOver);
    noGpu->setText(why.isEmpty()          ? QString()
                   : all.whyNoGpu.empty() ? QObject::tr("GPU passed over (why?)")
                                          : QObject::tr("No GPU (why?)"));
    noGpu->setToolTip("<p>" + why.toHtmlEscaped() + "</p>");
  });
  return bar;
}

void fillStatusBar(QStatusBar& bar, const Session& session, const Actions& actions) {
  constexpr int kSteps = 200;
  QLabel* values = plainLabel();
  values->setObjectName("readout");
  values->setMinimumWidth(1);
  QLabel* doing = plainLabel({}, "muted");
  auto* progress = new QProgressBar;
  progress->setRange(0, kSteps);
  progress->setTextVisible(false);
  progress->setFixedSize(150, 6);
  QPushButton* cancel = actions.button("cancel");
  cancel->setProperty("small", true);
  bar.setSizeGripEnabled(false);
  bar.setContentsMargins(10, 0, 8, 0);
  bar.addPermanentWidget(values, 1);
  bar.addPermanentWidget(row({doing, progress, cancel}));
  const auto refresh = [=, &session, &bar] {
    const Activity activity = activityOf(session);
    values->setText(readout(session));
    doing->setText(activity.progress ? activity.text : bar.currentMessage());
    progress->setVisible(activity.progress.has_value());
    progress->setValue(static_cast<int>(activity.progress.value_or(0) * kSteps));
    cancel->setVisible(session.canCancel());
  };
  observe(session, values, refresh);
  QObject::connect(&bar, &QStatusBar::messageChanged, values, refresh);
}

}  // namespace limpid::ui
