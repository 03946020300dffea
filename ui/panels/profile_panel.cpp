#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

#include "ui/model/profiles.h"
#include "ui/model/text.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/plot.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

double highestOf(const Profiles::Entry& entry) {
  return std::ranges::max(entry.profile.values).value_or(0);
}

/// Raw data would otherwise lie flat beside a deconvolved peak.
double magnificationOf(const Profiles::Entry& entry, const Profiles& profiles) {
  constexpr double kLeastWorthIt = 3;
  const double ratio = highestOf(profiles.entries.back()) / highestOf(entry);
  return entry.kind == Profiles::Entry::Kind::Raw && std::isfinite(ratio) && ratio >= kLeastWorthIt
             ? std::floor(ratio)
             : 1;
}

Curve curveOf(const Profiles::Entry& entry, const Profiles& profiles, const QString& unit,
              double magnification) {
  const std::array palette{colours().muted, colours().warning, colours().accent};
  const Profile& profile = entry.profile;
  Curve curve{entry.title, palette.at(static_cast<std::size_t>(entry.kind))};
  for (std::size_t step = 0; step < profile.values.size(); ++step) {
    if (const std::optional<double> value = profile.values[step]) {
      curve.points << QPointF(step * profile.step, *value * magnification);
    }
  }
  if (profiles.cursor) {
    curve.name +=
        ' ' +
        formatValue(profile.values.at(std::lround(*profiles.cursor / profile.step)).value_or(NAN)) +
        ',';
  }
  curve.name += entry.peak ? QObject::tr(" FWHM %1 %2").arg(entry.peak->fwhm(), 0, 'g', 3).arg(unit)
                           : QObject::tr(" no FWHM");
  if (const std::optional<HalfMaximum> peak = entry.peak) {
    curve.bar =
        QLineF(peak->from, peak->level * magnification, peak->to, peak->level * magnification);
  }
  if (magnification > 1) {
    curve.name += QObject::tr(" (drawn ×%1)").arg(magnification);
  }
  return curve;
}

Chart profileChart(const Profiles& profiles, bool sameScale) {
  Chart chart{profiles.inMicrometres ? QStringLiteral(u"µm") : QStringLiteral("px")};
  chart.marker = profiles.cursor;
  chart.note = profiles.entries.empty() ? QObject::tr("There are no values along this line.")
               : profiles.cursor
                   ? QObject::tr("Cursor at %1 %2").arg(formatValue(*profiles.cursor), chart.xLabel)
                   : QObject::tr("Click a peak to measure it");
  for (const Profiles::Entry& entry : profiles.entries) {
    chart.curves.push_back(
        curveOf(entry, profiles, chart.xLabel, sameScale ? 1 : magnificationOf(entry, profiles)));
  }
  return chart;
}

/// A wide line takes a while, so nothing is sampled while it is hidden.
class ProfilePlot : public Plot {
 public:
  explicit ProfilePlot(Session& session) : session_(session) {
    setObjectName("profile");
    setCursor(Qt::CrossCursor);
    onPick([this](double distance) { session_.position.setProfileCursor(distance / length_); });
    observe(session, this, [this] { refresh(); });
  }

 private:
  void showEvent(QShowEvent*) override { refresh(); }

  void refresh() {
    if (isVisible() && session_.hasStack()) {
      const Profiles profiles = profilesOf(session_);
      length_ = profiles.length;
      Chart chart = profileChart(profiles, session_.contrast.sameScale());
      if (session_.shownStack().channels > 1) {
        chart.note.prepend(tr("Channel %1 · ").arg(session_.position.frame().channel + 1));
      }
      setChart(chart);
    }
  }

  Session& session_;
  double length_ = 1;
};

}  // namespace

QWidget* profilePanel(Session& session, const Actions& actions) {
  static constexpr parameters::Number kWidth{
      {"profile-width", "So many voxels across the line are averaged."}, 1, kWidestProfile};
  constexpr int kDrawn = 3;
  Position& position = session.position;
  QComboBox* along = comboBox(
      session,
      {QObject::tr("Along X"), QObject::tr("Along Y"), QObject::tr("Along Z"),
       QObject::tr("Drawn line")},
      {"profile-line",
       "Through the crosshair, or along a line that you draw in any slice with Ctrl + drag."},
      [&position] { return position.line() ? kDrawn : position.profileAxis(); },
      [&position, &actions](int index) {
        index == kDrawn ? actions["profile"]->trigger() : position.setProfileAxis(index);
      });
  auto* width = new NumberField(kWidth, true);
  QObject::connect(width, &NumberField::entered, width, [&position](double voxels) {
    position.setProfileWidth(static_cast<int>(voxels));
  });
  observe(session, width, [width, &position] { width->showValue(position.profileLine().width); });
  QPushButton* save = actions.button("save-profile");
  save->setProperty("small", true);
  QWidget* controls = stacked(
      {along, row({plainLabel(QObject::tr("Width"), "muted"), width}), save}, {10, 6, 0, 6});
  static_cast<QBoxLayout*>(controls->layout())->addStretch(1);
  controls->setFixedWidth(124);
  QWidget* panel = row({controls, new ProfilePlot(session)});
  panel->setObjectName("profile-panel");
  return panel;
}

}  // namespace limpid::ui
