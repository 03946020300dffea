#include "ui/view/slice_marks.h"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "core/picture/round_number.h"
#include "ui/view/pane.h"

namespace limpid::ui {
namespace {

constexpr QColor kBoxColour{64, 200, 224};
constexpr QColor kDoubtColour{245, 185, 66};

/// With a gap, so that it does not hide the voxel that it points at.
void paintCrosshair(QPainter& painter, QPointF at, const QRectF& image) {
  constexpr double kGap = 9;
  painter.save();
  painter.setClipRect(image);
  painter.setPen(QPen(QColor(255, 224, 102, 110), 1));
  for (const QPointF direction : {QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)}) {
    painter.drawLine(at + direction * kGap, at + direction * (image.width() + image.height()));
  }
  painter.restore();
}

void paintBox(QPainter& painter, const QRectF& box, const QColor& colour) {
  painter.setPen(QPen(colour, 1));
  painter.drawRect(box);
  for (const QPointF corner :
       {box.topLeft(), box.topRight(), box.bottomLeft(), box.bottomRight()}) {
    painter.fillRect(QRectF(corner - QPointF(3, 3), QSizeF(7, 7)), colour);
  }
}

void paintWipe(QPainter& painter, double x, const QRectF& image) {
  painter.setPen(QPen(Qt::white, 1.5));
  painter.drawLine(QPointF(x, image.top()), QPointF(x, image.bottom()));
  painter.setBrush(Qt::white);
  const QPointF knob(x, image.top() + image.height() * 0.8);
  painter.drawEllipse(knob, 8, 8);
  painter.setPen(QPen(Qt::black, 1.2));
  for (const double side : {-1, 1}) {
    painter.drawPolyline(QPolygonF(
        {knob + QPointF(2 * side, -3), knob + QPointF(5 * side, 0), knob + QPointF(2 * side, 3)}));
  }
}

void paintProfileLine(QPainter& painter, const QLineF& line, const SliceMarks& marks) {
  const QPointF reach = marks.lineReach;
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(255, 128, 96, 60));
  painter.drawPolygon(
      QPolygonF({line.p1() + reach, line.p2() + reach, line.p2() - reach, line.p1() - reach}));
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(QColor(255, 128, 96), 1.5));
  painter.drawLine(line);
  painter.drawEllipse(line.p1(), 3, 3);
  if (marks.lineCursor) {
    painter.setPen(QPen(Qt::white, 1.5));
    painter.drawEllipse(*marks.lineCursor, 5, 5);
  }
}

void paintScaleBar(QPainter& painter, const QRectF& pane, const SliceMarks& marks) {
  const double length = roundNumberBelow(std::min(pane.width() / 4, 130.0) / marks.pixelsPerUnit);
  const QString text = QString::number(length) + ' ' + marks.unit;
  const QRectF bar(pane.left() + 14, pane.bottom() - 15, length * marks.pixelsPerUnit, 3);
  QRectF label = painter.boundingRect(bar.translated(0, -5), Qt::AlignLeft | Qt::AlignBottom, text);
  label.setWidth(std::max(label.width(), bar.width()));
  painter.setPen(Qt::NoPen);
  painter.setBrush(QColor(22, 25, 30, 170));
  painter.drawRoundedRect(label.united(bar).adjusted(-6, -2, 6, 5), 4, 4);
  painter.fillRect(bar, Qt::white);
  painter.setPen(Qt::white);
  painter.drawText(label, Qt::AlignCenter, text);
}

}  // namespace

void paint(QPainter& painter, const QRectF& pane, const SliceMarks& marks) {
  const QRectF image = marks.image & pane;
  if (marks.crosshair) {
    paintCrosshair(painter, *marks.crosshair, image);
  }
  if (marks.box) {
    paintBox(painter, *marks.box, marks.boxDoubtful ? kDoubtColour : kBoxColour);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [voxel, value] : marks.values) {
    paintCaption(painter, voxel.adjusted(-8, -8, 8, 8), Qt::AlignCenter, {value});
  }
  if (marks.line) {
    paintProfileLine(painter, *marks.line, marks);
  }
  if (marks.wipe) {
    paintWipe(painter, *marks.wipe, image);
  }
  if (marks.pixelsPerUnit > 0) {
    paintScaleBar(painter, pane, marks);
  }
  paintCaption(painter, pane, Qt::AlignRight | Qt::AlignBottom, {marks.name});
  paintCaption(painter, pane, Qt::AlignLeft | Qt::AlignTop, marks.leftCaption);
  paintCaption(painter, pane, (marks.wipe ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignTop,
               marks.caption);
}

}  // namespace limpid::ui
