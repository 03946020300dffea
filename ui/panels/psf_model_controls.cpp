#include <QAbstractItemView>
#include <QVBoxLayout>
#include <algorithm>

#include "core/base/mapped.h"
#include "core/recipe/psf/optics.h"
#include "ui/panels/bindings.h"
#include "ui/panels/psf_parts.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

using namespace parameters;

/// What belongs to a dye is set for the present channel, and the rest for all.
void give(const Session& session, Recipe& recipe, const Quantity& quantity,
          std::optional<double> value) {
  ChannelValues& values = recipe.psfModel.*quantity.given;
  if (&quantity == &kEmission || &quantity == &kExcitation || &quantity == &kPinhole) {
    if (fitsChannels(values.size(), session.stack())) {
      values = tabulated(session.stack().channels, [&](auto channel) {
        return valueOfChannel(values, session.stack(), channel);
      });
    }
    values.resize(session.stack().channels);
    values[session.position.frame().channel] = value;
  } else {
    values = {value};
  }
  if (std::ranges::count(values, std::optional<double>()) == std::ssize(values)) {
    values.clear();
  }
}

void enter(Session& session, const Quantity& quantity, std::optional<double> value) {
  session.recipe.edit([&](Recipe& recipe) { give(session, recipe, quantity, value); });
}

bool isFitted(Origin origin) {
  return origin == Origin::Fitted || origin == Origin::Beads;
}

QString tipFor(const Parameter& parameter, Origin origin) {
  const std::array<QString, 6> words{
      QObject::tr("Set by you."),
      QObject::tr("Read from the file."),
      QObject::tr("Fitted to beads."),
      QObject::tr("Fitted. It describes the blur, and is no measurement of the sample."),
      QObject::tr("A guess: the file does not say."),
      QObject::tr("Needed: the file does not say.")};
  return toQt(parameter.help) + '\n' + words.at(static_cast<std::size_t>(origin));
}

/// Shows the quantity in `field`, and hides `holder` if this microscope does not depend on it.
/// Emptying the field goes back to the file's value.
QWidget* bound(Session& session, const Quantity& quantity, NumberField* field, QWidget* holder) {
  field->setPlaceholderText("?");
  QObject::connect(field, &NumberField::emptied, field,
                   [&session, &quantity] { enter(session, quantity, std::nullopt); });
  QObject::connect(&session, &Model::changed, field, [=, &session, &quantity] {
    const FoundOptics found = presentOptics(session);
    const auto entry = found.origins.find(&quantity);
    holder->setVisible(entry != found.origins.end());
    if (entry != found.origins.end()) {
      const double value = valueIn(found.optics, quantity);
      // A perfect objective is no guess to warn of.
      const bool isGuess =
          entry->second == Origin::Assumed && std::ranges::count(kFlaws, &quantity) == 0;
      const bool known = entry->second != Origin::Missing && value >= quantity.least;
      field->showValue(known ? std::optional(value) : std::nullopt,
                       isGuess || entry->second == Origin::Missing);
      setStyleFlag(field, "fitted", isFitted(entry->second));
      field->setToolTip(tipFor(quantity, entry->second));
    }
  });
  return holder;
}

NumberField* fieldFor(Session& session, const Quantity& quantity) {
  auto* field = new NumberField(quantity);
  field->setFixedWidth(62);
  QObject::connect(field, &NumberField::entered, field,
                   [&session, &quantity](double value) { enter(session, quantity, value); });
  return field;
}

QWidget* fieldRow(Session& session, const QString& label, const Quantity& quantity) {
  NumberField* field = fieldFor(session, quantity);
  const QString unit = toQt(quantity.unit).trimmed().replace("um", QStringLiteral(u"µm"));
  return bound(session, quantity, field,
               labelledRow(label, {field, plainLabel(unit, "muted"), nullptr}));
}

QWidget* sliderRow(Session& session, const QString& label, const Quantity& quantity,
                   const NumberSlider::Scale& scale) {
  NumberSlider* slider =
      recipeSlider(session, quantity, scale, [&session, &quantity](Recipe& recipe, double value) {
        give(session, recipe, quantity, value);
      });
  observe(session, slider, [slider, &session, &quantity] {
    slider->showValue(presentOptics(session).optics.*quantity.value);
  });
  return bound(session, quantity, slider->findChild<NumberField*>(), labelledRow(label, {slider}));
}

bool isStated(const FoundOptics& found, const Quantity& quantity) {
  const auto origin = found.origins.find(&quantity);
  return origin != found.origins.end() &&
         (origin->second == Origin::Given || origin->second == Origin::File);
}

/// A dye's laser line is only a better guess, so it gives way to the file's.
QComboBox* dyeBox(Session& session) {
  QStringList titles;
  for (const Dye& dye : kDyes) {
    titles << toQt(dye.title);
  }
  const auto last = std::make_shared<int>(0);
  QComboBox* box = comboBox(
      session, titles, {"dye", "Sets the chosen channel's wavelengths to those of a dye."},
      [&session, last] {
        const double emission = presentOptics(session).optics.emission;
        const auto* dye = std::ranges::find(kDyes, emission, &Dye::emission);
        return kDyes.at(*last).emission == emission ? *last
               : dye == kDyes.end()                 ? -1
                                                    : static_cast<int>(dye - kDyes.begin());
      },
      [&session, last](int index) {
        const Dye& dye = kDyes.at(*last = index);
        const bool needsLaser =
            hasPinhole(presentOptics(session).optics.modality) &&
            !session.stack().channel(session.position.frame().channel).excitation;
        session.recipe.edit([&](Recipe& recipe) {
          give(session, recipe, kEmission, dye.emission);
          if (needsLaser) {
            give(session, recipe, kExcitation, dye.laser);
          }
        });
      });
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMaxVisibleItems(kDyes.size());
  box->view()->setMinimumWidth(170);
  box->setPlaceholderText(QObject::tr("Dye…"));
  return box;
}

QWidget* emissionRow(Session& session) {
  NumberField* field = fieldFor(session, kEmission);
  field->setFixedWidth(44);
  return bound(
      session, kEmission, field,
      labelledRow(QObject::tr("Emission"), {field, plainLabel("nm", "muted"), dyeBox(session)}));
}

QComboBox* mediumBox(Session& session, const Quantity& quantity) {
  QStringList names;
  for (const Medium& medium : quantity.media) {
    names << toQt(medium.name);
  }
  QComboBox* box = comboBox(
      session, names, quantity,
      [&session, &quantity] {
        constexpr double kRounding = 0.003;
        const FoundOptics found = presentOptics(session);
        const auto medium = std::ranges::find_if(quantity.media, [&](const Medium& each) {
          return std::abs(each.index - found.optics.*quantity.value) < kRounding;
        });
        // A sample index that nobody has stated only happens to be a medium's.
        return medium == quantity.media.end() ||
                       (&quantity == &kSampleIndex && !isStated(found, quantity))
                   ? -1
                   : medium - quantity.media.begin();
      },
      [&session, &quantity](int index) { enter(session, quantity, quantity.media[index].index); });
  box->setObjectName(box->objectName() + "-medium");
  box->setPlaceholderText(QObject::tr("Choose…"));
  return box;
}

QWidget* immersionRow(Session& session) {
  NumberField* field = fieldFor(session, kImmersionIndex);
  return bound(session, kImmersionIndex, field,
               labelledRow(QObject::tr("Immersion"), {field, mediumBox(session, kImmersionIndex)}));
}

QComboBox* modalityBox(Session& session) {
  QComboBox* box = comboBox(
      session,
      {QObject::tr("Widefield"), QObject::tr("Confocal"), QObject::tr("Spinning disk"),
       QObject::tr("Two-photon"), QObject::tr("Light sheet")},
      kModel,
      [&session] {
        const FoundOptics found = presentOptics(session);
        return found.modality == Origin::Missing ? -1 : static_cast<int>(found.optics.modality);
      },
      [&session](int index) {
        session.recipe.edit(
            [&](Recipe& recipe) { recipe.psfModel.modality = static_cast<Modality>(index); });
      });
  observe(session, box, [box, &session] {
    const Origin origin = presentOptics(session).modality;
    setStyleFlag(box, "guessed", origin == Origin::Assumed || origin == Origin::Missing);
    setStyleFlag(box, "fitted", origin == Origin::Fitted);
    box->setToolTip(tipFor(kModel, origin));
  });
  return box;
}

QCheckBox* flipBox(Session& session) {
  QCheckBox* box = checkBox(
      session, QObject::tr("Flip Z"), kFlipZ,
      [&session] { return presentOptics(session).optics.flipZ; },
      [&session](bool on) {
        session.recipe.edit([&](Recipe& recipe) { recipe.psfModel.flipZ = on; });
      });
  observe(session, box, [box, &session] {
    const Origin origin = presentOptics(session).direction;
    setStyleFlag(box, "fitted", origin == Origin::Fitted);
    box->setToolTip(tipFor(kFlipZ, origin));
  });
  return box;
}

QCheckBox* followDepthBox(Session& session) {
  return checkBox(
      session, QObject::tr("By depth"), kFollowDepth,
      [&session] { return session.recipe.value().psfModel.followsDepth; },
      [&session](bool on) {
        session.recipe.edit([&](Recipe& recipe) { recipe.psfModel.followsDepth = on; });
      });
}

/// `settings` are hidden until it is ticked.
QCheckBox* revealBox(const QString& text, const char* name, const QString& tip, QWidget* settings) {
  auto* box = new QCheckBox(text);
  box->setObjectName(name);
  box->setToolTip(tip);
  settings->hide();
  QObject::connect(box, &QCheckBox::toggled, settings, &QWidget::setVisible);
  return box;
}

QWidget* flawRows(Session& session) {
  return stacked({fieldRow(session, QObject::tr("Effective NA"), kEffectiveAperture),
                  fieldRow(session, QObject::tr("Spherical"), kSpherical),
                  fieldRow(session, QObject::tr("Astigmatism"), kAstigmatism),
                  fieldRow(session, QObject::tr("Oblique"), kObliqueAstigmatism),
                  fieldRow(session, QObject::tr("Coma X"), kComaX),
                  fieldRow(session, QObject::tr("Coma Y"), kComaY),
                  fieldRow(session, QObject::tr("Extra blur"), kPsfBlur),
                  fieldRow(session, QObject::tr("Haze reach"), kHazeReach)});
}

QCheckBox* vectorialBox(Session& session) {
  return checkBox(
      session, QObject::tr("Vectorial"), kDiffraction,
      [&session] { return session.recipe.value().psfModel.diffraction == Diffraction::Vectorial; },
      [&session](bool on) {
        session.recipe.edit([&](Recipe& recipe) {
          recipe.psfModel.diffraction = on ? Diffraction::Vectorial : Diffraction::Scalar;
        });
      });
}

}  // namespace

QWidget* psfModelControls(Session& session) {
  QWidget* glass = stacked({fieldRow(session, QObject::tr("Thickness"), kCoverslip),
                            fieldRow(session, QObject::tr("Collar"), kDesignCoverslip),
                            fieldRow(session, QObject::tr("Glass index"), kCoverslipIndex)});
  QCheckBox* showGlass =
      revealBox(QObject::tr("Coverslip"), "show-coverslip",
                QObject::tr("Shows the settings for a coverslip of another thickness."), glass);
  QWidget* flaws = flawRows(session);
  QCheckBox* showFlaws = revealBox(QObject::tr("Aberrations"), "show-flaws",
                                   QObject::tr("Shows the flaws of the objective."), flaws);
  observe(session, showFlaws, [showFlaws, &session] {
    const FoundOptics found = presentOptics(session);
    setStyleFlag(showFlaws, "fitted", std::ranges::any_of(kFlaws, [&](const Quantity* flaw) {
                   return found.origins.contains(flaw) && isFitted(found.origins.at(flaw));
                 }));
  });
  return stacked({labelledRow(QObject::tr("Kind"), {modalityBox(session)}),
                  fieldRow(session, QObject::tr("NA"), kAperture), immersionRow(session),
                  fieldRow(session, QObject::tr("Excitation"), kExcitation), emissionRow(session),
                  fieldRow(session, QObject::tr("Pinhole"), kPinhole),
                  fieldRow(session, QObject::tr("Spacing"), kPinholeSpacing),
                  fieldRow(session, QObject::tr("Sheet"), kSheetThickness),
                  labelledRow(QObject::tr("Mounted in"), {mediumBox(session, kSampleIndex)}),
                  sliderRow(session, QObject::tr("Its index"), kSampleIndex, {1.33, 1.56, 0.002}),
                  sliderRow(session, QObject::tr("Depth, µm"), kDepth, {0, 100, 0.5}),
                  row({flipBox(session), followDepthBox(session), vectorialBox(session)}),
                  row({showGlass, showFlaws, nullptr}), glass, flaws});
}

}  // namespace limpid::ui
