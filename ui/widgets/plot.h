#pragma once

#include <QPolygonF>
#include <QWidget>
#include <optional>
#include <vector>

namespace limpid::ui {

struct Curve {
  QString name;
  QColor colour;
  QPolygonF points;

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

 private:
  void paintEvent(QPaintEvent* event) override;

  Chart chart_;
};

}  // namespace limpid::ui
