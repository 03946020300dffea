#include "ui/widgets/plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/picture/round_number.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

/// The ranges of x and y, which include 0 and are never empty.
QRectF rangeOf(const Chart& chart) {
  QPolygonF all{QPointF(chart.marker.value_or(0), 0), QPointF(0, 0)};
  for (const Curve& curve : chart.curves) {
    all += curve.points;
  }
  QRectF range = all.boundingRect();
  range.setWidth(range.width() > 0 ? range.width() : 1);
  range.setHeight(range.height() > 0 ? range.height() * 1.05 : 1);
  return range;
}

std::vector<double> ticks(double from, double to, double count) {
  const double step = roundNumberBelow((to - from) / std::max(count, 1.0));
  std::vector<double> values;
  for (auto i = static_cast<int>(std::ceil(from / step)); i * step <= to; ++i) {
    values.push_back(i * step);
  }
  return values;
}

QFont smallFont(QFont font) {
  font.setPixelSize(11);
  return font;
}

void paintAxes(QPainter& painter, const QRectF& area, const QRectF& range,
               const QTransform& toPixels) {
  for (const double y : ticks(range.top(), range.bottom(), area.height() / 40)) {
    const double row = toPixels.map(QPointF(0, y)).y();
    painter.setPen(colours().border);
    painter.drawLine(QPointF(area.left(), row), QPointF(area.right(), row));
    painter.setPen(colours().muted);
    painter.drawText(QRectF(0, row - 10, area.left() - 6, 20), Qt::AlignRight | Qt::AlignVCenter,
                     QString::number(y));
  }
  for (const double x : ticks(range.left(), range.right(), area.width() / 120)) {
    const double column = toPixels.map(QPointF(x, 0)).x();
    painter.drawText(QRectF(column - 40, area.bottom() + 2, 80, 20), Qt::AlignHCenter,
                     QString::number(x));
  }
}

void paintLegend(QPainter& painter, QRectF line, const Chart& chart) {
  for (const Curve& curve : chart.curves) {
    painter.fillRect(QRectF(line.left(), line.center().y() - 1, 12, 3), curve.colour);
    line.setLeft(line.left() + 17);
    painter.setPen(colours().text);
    painter.drawText(line, Qt::AlignVCenter, curve.name);
    line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(curve.name) + 14);
  }
  painter.setPen(colours().muted);
  painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight,
                   painter.fontMetrics().elidedText(chart.note, Qt::ElideRight, line.width()));
}

}  // namespace

void Plot::setChart(const Chart& chart) {
  if (chart != chart_) {
    chart_ = chart;
    update();
  }
}

QRectF Plot::plotArea() const {
  return rect().adjusted(
      52, 24, -QFontMetrics(smallFont(font())).horizontalAdvance(chart_.xLabel) - 28, -19);
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  if (pick_ && !chart_.curves.empty()) {
    const QRectF range = rangeOf(chart_);
    pick_(std::lerp(range.left(), range.right(),
                    (event->position().x() - plotArea().left()) / plotArea().width()));
  }
}

void Plot::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.setPen(colours().muted);
  if (chart_.curves.empty()) {
    painter.drawText(rect(), Qt::AlignCenter, chart_.note);
    return;
  }
  painter.setFont(smallFont(font()));
  const QRectF area = plotArea();
  const QRectF range = rangeOf(chart_);
  QTransform toPixels = QTransform::fromTranslate(area.left(), area.bottom());
  toPixels.scale(area.width() / range.width(), -area.height() / range.height());
  toPixels.translate(-range.left(), -range.top());
  paintAxes(painter, area, range, toPixels);
  painter.drawText(QRectF(0, area.bottom() + 2, width() - 10, 20), Qt::AlignRight, chart_.xLabel);
  paintLegend(painter, QRectF(area.left(), 3, width() - area.left() - 10, 18), chart_);
  if (chart_.marker) {
    const double column = toPixels.map(QPointF(*chart_.marker, 0)).x();
    painter.setPen(QPen(colours().muted, 1, Qt::DashLine));
    painter.drawLine(QPointF(column, area.top()), QPointF(column, area.bottom()));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  for (const Curve& curve : chart_.curves) {
    // Wide pens take seconds over thousands of jagged points.
    painter.setPen(QPen(curve.colour, curve.points.size() > 300 ? 0 : 1.6));
    painter.drawPolyline(toPixels.map(curve.points));
    if (curve.bar) {
      painter.setPen(QPen(curve.colour, 3, Qt::SolidLine, Qt::FlatCap));
      painter.drawLine(toPixels.map(*curve.bar));
    }
  }
}

}  // namespace limpid::ui
