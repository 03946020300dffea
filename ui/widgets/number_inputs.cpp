#include "ui/widgets/number_inputs.h"

#include <QHBoxLayout>
#include <QKeyEvent>
#include <QSlider>
#include <QStyleOptionSlider>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "ui/model/text.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

/// Scrolling a panel must not change the parameters that pass under the pointer.
class SteadySlider : public QSlider {
 public:
  SteadySlider() : QSlider(Qt::Horizontal) { setFocusPolicy(Qt::StrongFocus); }

 private:
  /// The groove is only a few pixels high; a press anywhere along it brings the handle there.
  void mousePressEvent(QMouseEvent* event) override {
    QStyleOptionSlider option;
    initStyleOption(&option);
    const QRect handle =
        style()->subControlRect(QStyle::CC_Slider, &option, QStyle::SC_SliderHandle, this);
    const int x = event->position().toPoint().x();
    if (event->button() == Qt::LeftButton && (x < handle.left() || x > handle.right())) {
      setValue(QStyle::sliderValueFromPosition(minimum(), maximum(), x - handle.width() / 2,
                                               width() - handle.width()));
    }
    QMouseEvent onGroove(event->type(), QPointF(x, handle.center().y()), event->globalPosition(),
                         event->button(), event->buttons(), event->modifiers());
    QSlider::mousePressEvent(&onGroove);
  }

  void wheelEvent(QWheelEvent* event) override {
    event->ignore();
    if (hasFocus()) {
      QSlider::wheelEvent(event);
    }
  }
};

}  // namespace

NumberField::NumberField(const parameters::Number& parameter, bool whole)
    : parameter_(parameter), whole_(whole) {
  setObjectName(toQt(parameter.name));
  setAccessibleName(objectName());
  setToolTip(toQt(parameter.help));
  setAlignment(Qt::AlignRight);
  setMinimumWidth(44);
  connect(this, &QLineEdit::editingFinished, this, &NumberField::finishEditing);
}

void NumberField::showValue(std::optional<double> value, bool guessed) {
  shown_ = value ? formatValue(*value) : QString();
  setStyleFlag(this, "guessed", guessed);
  if (!isModified() && text() != shown_) {
    setText(shown_);
    setCursorPosition(0);
  }
}

bool TextField::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride && !isModified()) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) {
      return false;
    }
  }
  return QLineEdit::event(event);
}

void NumberField::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape) {
    setText(shown_);
  }
  QLineEdit::keyPressEvent(event);
}

void NumberField::finishEditing() {
  if (!isModified()) {
    return;
  }
  const QString typed = text().trimmed();
  setText(shown_);
  if (typed.isEmpty()) {
    emit emptied();
    return;
  }
  try {
    bool isNumber = false;
    const double value = typed.toDouble(&isNumber);
    if (!isNumber || (whole_ && value != std::floor(value))) {
      throw UsageError(whole_ ? "Type a whole number." : "Type a number, such as 0.25.");
    }
    parameter_.check(value);
    emit entered(value);
  } catch (const UsageError& error) {
    QToolTip::showText(mapToGlobal(rect().bottomLeft()), toQt(error.what()), this);
  }
}

NumberSlider::NumberSlider(const parameters::Number& parameter, const Scale& scale)
    : scale_(scale),
      slider_(new SteadySlider),
      field_(new NumberField(parameter, !scale.logarithmic && scale.step == 1)) {
  slider_->setObjectName(field_->objectName());
  slider_->setAccessibleName(field_->objectName());
  slider_->setToolTip(field_->toolTip());
  slider_->setRange(0, positionOf(scale.most));
  field_->setFixedWidth(62);
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(slider_, 1);
  layout->addWidget(field_);
  connect(slider_, &QSlider::valueChanged, this, [this](int position) {
    emit edited(valueAt(position));
    if (!slider_->isSliderDown()) {
      emit settled();
    }
  });
  connect(slider_, &QSlider::sliderReleased, this, &NumberSlider::settled);
  connect(field_, &NumberField::entered, this, &NumberSlider::edited);
  connect(field_, &NumberField::entered, this, &NumberSlider::settled);
}

void NumberSlider::showValue(double value) {
  field_->showValue(value);
  if (valueAt(slider_->value()) != value) {
    const QSignalBlocker quiet(slider_);
    slider_->setValue(positionOf(std::clamp(value, scale_.least, scale_.most)));
  }
}

// Rounded, so that the recipe holds the very number that the field shows.
double NumberSlider::valueAt(int position) const {
  const double offset = position * scale_.step;
  return (scale_.logarithmic ? QString::number(scale_.least * std::pow(10, offset), 'g', 2)
                             : QString::number(scale_.least + offset))
      .toDouble();
}

int NumberSlider::positionOf(double value) const {
  const double offset =
      scale_.logarithmic ? std::log10(value / scale_.least) : value - scale_.least;
  return static_cast<int>(std::lround(offset / scale_.step));
}

}  // namespace limpid::ui
