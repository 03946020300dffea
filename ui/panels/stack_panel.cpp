#include <QLabel>
#include <QPushButton>
#include <QSlider>

#include "core/io/acquisition_text.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/actions.h"

namespace limpid::ui {
namespace {

NumberField* voxelField(Session& session, int axis) {
  auto* field = new NumberField(parameters::kVoxelSize);
  field->setObjectName(field->objectName() + '-' + QChar('x' + axis));
  field->setProperty("small", true);
  field->setPlaceholderText(QString(QChar('x' + axis)) + " ?");
  const auto set = [&session, axis](std::optional<double> size) {
    session.recipe.edit([&](Recipe& recipe) { recipe.voxelSize[axis] = size; });
  };
  QObject::connect(field, &NumberField::entered, field, set);
  QObject::connect(field, &NumberField::emptied, field, [set] { set(std::nullopt); });
  observe(session, field, [&session, field, axis] {
    const std::optional<double> size = session.voxelSize()[axis];
    field->showValue(size, !size || size != session.stack().voxelSize[axis]);
  });
  return field;
}

/// Hidden if there is only one time point.
QWidget* timeRow(Session& session, const Actions& actions) {
  const QString name = QObject::tr("Time");
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setObjectName(name.toLower());
  slider->setAccessibleName(name);
  slider->setPageStep(1);
  slider->setToolTip(QObject::tr("Which one is shown and previewed; Deconvolve does them all."));
  QLabel* label = plainLabel();
  QPushButton* play = actions.button("play");
  play->setProperty("small", true);
  QWidget* holder = row({plainLabel(name, "muted"), play, slider, label});
  QObject::connect(slider, &QSlider::valueChanged, slider, [&session](int value) {
    Frame frame = session.position.frame();
    frame.time = value;
    session.position.setFrame(frame);
  });
  QObject::connect(&session, &Model::changed, holder, [=, &session] {
    const QSignalBlocker quiet(slider);
    slider->setMaximum(session.shownStack().timePoints - 1);
    slider->setValue(session.position.frame().time);
    label->setText(QString("%1 / %2").arg(slider->value() + 1).arg(slider->maximum() + 1));
    play->setText(session.player.isPlaying() ? QObject::tr("Pause") : QObject::tr("Play"));
    holder->setVisible(slider->maximum() > 0);
  });
  return holder;
}

}  // namespace

QWidget* stackPanel(Session& session, const Actions& actions) {
  auto* section = new Section(QObject::tr("Stack"));
  QLabel* name = section->add(wrappingLabel());
  QLabel* size = section->add(wrappingLabel({}, "muted"));
  section->add(
      labelledRow(QObject::tr("Voxel, µm"),
                  {voxelField(session, 0), voxelField(session, 1), voxelField(session, 2)}));
  section->add(microscopeControls(session, actions));
  QLabel* channel = section->add(wrappingLabel({}, "muted"));
  section->add(timeRow(session, actions));
  section->addToHeading(actions.button("read-as"));
  observe(session, section, [=, &session] {
    const StackInfo& stack = session.stack();
    name->setText(wrappable(pathToQt(session.stackPath().filename())));
    size->setText(withTimesSigns(formatExtent(stack.extent)) + " · " +
                  toQt(sampleTypeName(stack.type)) + " · " +
                  toQt(formatBytes(stack.frameBytes() * stack.frameCount())));
    channel->setText(
        toQt(describeChannelBriefly(session.shownStack().channel(session.position.frame().channel),
                                    session.shownStack().objective)));
    channel->setVisible(!channel->text().isEmpty() && session.shownStack().channels == 1 &&
                        !stack.channel(0).isTransmitted());
  });
  return section;
}

}  // namespace limpid::ui
