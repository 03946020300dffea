#pragma once

#include <QPolygonF>
#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

namespace limpid::ui {

struct Curve {
  QString name;
  QColor colour;
  QPolygonF points;
  std::optional<QLineF> bar;  ///< Such as a peak's FWHM.

  bool operator==(const Curve&) const = default;
};

struct Chart {
  QString xLabel;
  QString note;  ///< In the legend, or in place of the curves if there are none.
  std::vector<Curve> curves;
  std::optional<double> marker;  ///< An x to point out.

  bool operator==(const Chart&) const = default;
};

class Plot : public QWidget {
 public:
  const Chart& chart() const { return chart_; }
  void setChart(const Chart& chart);

  /// `pick` is told the x of each click or drag.
  void onPick(std::function<void(double)> pick) { pick_ = std::move(pick); }

 private:
  QRectF plotArea() const;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override;

  Chart chart_;
  std::function<void(double)> pick_;
};

}  // namespace limpid::ui
