#include "ui/panels/bindings.h"

namespace limpid::ui {
namespace {

void describe(QWidget& widget, const parameters::Parameter& parameter) {
  widget.setObjectName(toQt(parameter.name));
  widget.setAccessibleName(widget.objectName());
  widget.setToolTip(toQt(parameter.help));
}

}  // namespace

QCheckBox* checkBox(const Session& session, const QString& text,
                    const parameters::Parameter& parameter, const std::function<bool()>& get,
                    const std::function<void(bool)>& set) {
  auto* box = new QCheckBox(text);
  describe(*box, parameter);
  QObject::connect(box, &QCheckBox::clicked, box, set);
  observe(session, box, [box, get] { box->setChecked(get()); });
  return box;
}

QComboBox* comboBox(const Session& session, const QStringList& options,
                    const parameters::Parameter& parameter, const std::function<int()>& get,
                    const std::function<void(int)>& set) {
  auto* box = new QComboBox;
  describe(*box, parameter);
  box->addItems(options);
  box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  QObject::connect(box, &QComboBox::activated, box, set);
  observe(session, box, [box, get] { box->setCurrentIndex(get()); });
  return box;
}

NumberSlider* recipeSlider(Session& session, const parameters::Number& parameter,
                           const NumberSlider::Scale& scale,
                           const std::function<void(Recipe&, double)>& set) {
  auto* slider = new NumberSlider(parameter, scale);
  QObject::connect(slider, &NumberSlider::edited, slider, [&session, slider, set](double value) {
    session.channels.edit([&](Recipe& recipe) { set(recipe, value); }, slider);
  });
  QObject::connect(slider, &NumberSlider::settled, &session.recipe, &RecipeModel::endGesture);
  return slider;
}

}  // namespace limpid::ui
