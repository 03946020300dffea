#include "core/recipe/options/parameters.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"

namespace limpid::ui {
namespace {

template <class Enum, std::size_t Count, class Value>
QComboBox* choiceBox(Session& session, const parameters::Choice<Enum, Count>& choice,
                     Value SolverSettings::* member) {
  QStringList options;
  for (const std::string_view option : choice.options) {
    options << toQt(option.substr(0, 1)).toUpper() +
                   toQt(option.substr(1)).replace("-wiener", " Wiener");
  }
  return comboBox(
      session, options, choice,
      [&session, member] {
        return static_cast<int>(
            std::optional<Enum>(session.channels.shown().solver.*member).value_or(Enum()));
      },
      [&session, member](int index) {
        session.channels.edit([&](Recipe& r) {
          const BackProjector before = r.solver.backProjector;
          r.solver.*member = static_cast<Enum>(index);
          dropUnsuitedIterations(r, before);
        });
      });
}

void showOnlyFor(MethodKind method, const Session& session, QWidget* controls) {
  observe(session, controls,
          [=, &session] { controls->setVisible(session.channels.shown().method == method); });
}

}  // namespace

QWidget* iterationsPanel(Session& session) {
  auto* section = new Section(QObject::tr("Iterations"));
  QLabel* scope = plainLabel({}, "muted");
  scope->setObjectName("slider-scope");
  section->addToHeading(scope);
  observe(session, scope, [&session, scope] {
    QStringList parts;
    if (std::ranges::count(session.recipe.leftToAuto(), session.position.frame().channel) > 0) {
      const auto& choice = session.recipe.choice();
      if (session.isChoosing()) {
        parts << QObject::tr("Auto is choosing…");
      } else if (choice && choice->channels.contains(session.position.frame().channel)) {
        parts << QObject::tr("Auto");
      }
    }
    if (session.channels.all().size() > 1) {
      parts << (session.channels.linked()
                    ? QObject::tr("All channels")
                    : QObject::tr("Channel %1").arg(session.position.frame().channel + 1));
    }
    scope->setText(parts.join(" · "));
  });
  NumberSlider* slider =
      section->add(recipeSlider(session, parameters::kIterations, {1, 150, 1},
                                [](Recipe& r, double n) { r.iterations = static_cast<int>(n); }));
  NumberSlider* step = recipeSlider(session, parameters::kDenoiseStep, {1e-3, 1, 0.05, true},
                                    [](Recipe& r, double size) { r.denoiseStep = size; });
  showOnlyFor(MethodKind::Denoise, session, section->add(labelledRow(QObject::tr("Step"), {step})));
  observe(session, slider, [=, &session] {
    slider->showValue(session.channels.chosen().iterations);
    step->showValue(session.channels.shown().denoiseStep);
  });
  return section;
}

QWidget* solverPanel(Session& session) {
  auto* section = new Section(QObject::tr("Solver"));
  const auto add = [&](const QString& label, QComboBox* box) {
    showOnlyFor(MethodKind::Deconvolve, session, section->add(labelledRow(label, {box})));
  };
  add(QObject::tr("Acceleration"),
      choiceBox(session, parameters::kAcceleration, &SolverSettings::acceleration));
  add(QObject::tr("Boundary"),
      choiceBox(session, parameters::kBoundary, &SolverSettings::boundary));
  add(QObject::tr("Projector"),
      choiceBox(session, parameters::kBackProjector, &SolverSettings::backProjector));
  showOnlyFor(MethodKind::Deconvolve, session,
              section->add(checkBox(
                  session, QObject::tr("Scale to the whole PSF"), parameters::kScaleToWholePsf,
                  [&session] { return session.channels.shown().scaleToWholePsf; },
                  [&session](bool on) {
                    session.channels.edit([&](Recipe& r) { r.scaleToWholePsf = on; });
                  })));
  showOnlyFor(MethodKind::Deconvolve, session,
              section->add(checkBox(
                  session, QObject::tr("Lift dark voxels"), parameters::kLift,
                  [&session] { return session.channels.shown().solver.lift > 0; },
                  [&session](bool on) {
                    session.channels.edit([&](Recipe& r) { r.solver.lift = on ? kUsualLift : 0; });
                  })));
  return section;
}

QWidget* previewPanel(Session& session) {
  static constexpr parameters::Number kSide{
      {"box", "The preview box's size in voxels; drag its edge to move it."}, 1, 1e9};
  auto* section = new Section(QObject::tr("Preview"));
  section->addToHeading(checkBox(
      session, QObject::tr("Live"), {"live", "Recomputes the box whenever a parameter changes."},
      [&session] { return session.live(); }, [&session](bool on) { session.setLive(on); }));
  const auto sideField = [&session](int axis) {
    auto* field = new NumberField(kSide, true);
    field->setObjectName(field->objectName() + '-' + QChar('x' + axis));
    QObject::connect(field, &NumberField::entered, field, [&session, axis](double side) {
      Index3 extent = session.box.box().value_or(wholeBox(session.shownStack().extent)).extent;
      extent[axis] = static_cast<std::int64_t>(side);
      session.box.resize(extent);
    });
    observe(session, field, [&session, field, axis] {
      const auto& box = session.box.box();
      field->showValue(box ? std::optional<double>(box->extent[axis]) : std::nullopt);
    });
    return field;
  };
  section->add(labelledRow(QObject::tr("Box, voxels"), {sideField(0), sideField(1), sideField(2)}));
  section->add(checkBox(
      session, QObject::tr("Size it for this device"),
      {"automatic-box", "Makes the box as large as the device can keep interactive."},
      [&session] { return session.box.automatic(); },
      [&session](bool on) { session.box.setAutomatic(on); }));
  return section;
}

}  // namespace limpid::ui
