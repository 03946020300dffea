#pragma once

#include <QWidget>
#include <memory>

#include "core/picture/tone.h"

namespace limpid::ui {

/// A histogram with logarithmic counts, the colours under it, and two limits to drag.
class HistogramView : public QWidget {
  Q_OBJECT

 public:
  HistogramView();

  void display(const std::shared_ptr<const Histogram>& histogram, const Tone& tone);

 signals:
  void limitsDragged(limpid::Limits limits);

 private:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void fitSpan();
  double columnOf(double value) const;
  double valueAt(double column) const;

  std::shared_ptr<const Histogram> histogram_;
  Tone tone_;
  Limits span_;
  double Limits::* dragged_ = nullptr;
};

}  // namespace limpid::ui
