#include "core/recipe/options/parameters.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

using ValuesInRecipe = ChannelValues Recipe::*;

/// Of the present channel alone. An empty one is estimated.
void setForChannel(Session& session, ValuesInRecipe values, std::optional<double> value) {
  session.channels.editChosen(
      [&](Recipe& own) { own.*values = value ? ChannelValues{value} : ChannelValues(); });
}

std::optional<double> givenForChannel(const Session& session, ValuesInRecipe values) {
  const ChannelValues own = session.channels.shown().*values;
  return own.empty() ? std::nullopt : own.front();
}

/// A number that is measured unless the user types one.
QWidget* levelRow(Session& session, const QString& label, const parameters::Number& parameter,
                  ValuesInRecipe values, std::optional<double> (*measured)(const Levels&)) {
  auto* field = new NumberField(parameter);
  field->setPlaceholderText(QObject::tr("unknown"));
  const auto estimate = [&session, values] { setForChannel(session, values, {}); };
  const auto estimated = [&session, values] { return !givenForChannel(session, values); };
  const auto inUse = [&session, values, measured] {
    const std::optional<double> given = givenForChannel(session, values);
    const auto levels = session.inputs.levels(session.position.frame());
    return given || !levels ? given : measured(*levels);
  };
  const std::string name = "estimate-" + std::string(parameter.name);
  QCheckBox* automatic = checkBox(
      session, QObject::tr("Estimate"), {name, "Measures it from this channel's voxels."},
      estimated,
      [=, &session](bool on) { setForChannel(session, values, on ? std::nullopt : inUse()); });
  QObject::connect(field, &NumberField::entered, field,
                   [&session, values](double value) { setForChannel(session, values, value); });
  QObject::connect(field, &NumberField::emptied, field, estimate);
  observe(session, field, [=] {
    field->showValue(inUse());
    setStyleFlag(field, "measured", estimated());
    automatic->setEnabled(inUse().has_value());  // Until then there is no value to keep.
  });
  QWidget* row = labelledRow(label, {field, automatic});
  observe(session, row,
          [row, &session] { row->setEnabled(!session.channels.chosen().isLeftAlone()); });
  return row;
}

QWidget* switchBox(Session& session, const QString& label, const parameters::Parameter& parameter,
                   bool CameraSwitches::* member) {
  return checkBox(
      session, label, parameter,
      [&session, member] { return session.channels.chosen().camera.switches.*member; },
      [&session, member](bool on) {
        session.channels.edit([&](Recipe& recipe) { recipe.camera.*member = on; });
      });
}

/// An estimate is not as precise as all its digits.
std::optional<double> toThreeDigits(double value) {
  return QString::number(value, 'g', 3).toDouble();
}

}  // namespace

QWidget* cameraPanel(Session& session) {
  using namespace parameters;
  auto* section = new Section(QObject::tr("Camera, in counts"));
  section->add(levelRow(session, QObject::tr("Background"), kBackground, &Recipe::backgrounds,
                        [](const Levels& levels) { return std::optional(levels.background); }));
  section->add(levelRow(session, QObject::tr("Noise floor"), kNoiseFloor, &Recipe::noiseFloors,
                        [](const Levels& levels) { return toThreeDigits(levels.noiseFloor); }));
  section->add(
      levelRow(session, QObject::tr("Gain"), kGain, &Recipe::gains, [](const Levels& levels) {
        return levels.law.usable() ? toThreeDigits(levels.law.gain) : std::nullopt;
      }));
  return section;
}

QWidget* cameraSwitchesPanel(Session& session) {
  using namespace parameters;
  auto* section = new Section(QObject::tr("Camera's flaws"));
  section->add(switchBox(session, QObject::tr("Follow a drifting offset"), kFollowOffset,
                         &CameraSwitches::followOffset));
  section->add(switchBox(session, QObject::tr("Skip fill and dropped planes"), kSkipFill,
                         &CameraSwitches::skipFill));
  section->add(switchBox(session, QObject::tr("Skip saturated voxels"), kSkipSaturated,
                         &CameraSwitches::skipSaturated));
  section->add(switchBox(session, QObject::tr("Skip hot pixels"), kSkipHotPixels,
                         &CameraSwitches::skipHotPixels));
  section->add(switchBox(session, QObject::tr("Divide out lamp flicker"), kDeflicker,
                         &CameraSwitches::deflicker));
  return section;
}

}  // namespace limpid::ui
