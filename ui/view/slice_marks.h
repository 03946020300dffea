#pragma once

#include <QLineF>
#include <QRectF>

#include "ui/model/scene.h"

class QPainter;

namespace limpid::ui {

/// What is painted over a slice, in the pane's pixels.
struct SliceMarks {
  QString name;
  Caption caption;
  Caption leftCaption;
  QRectF image;
  std::optional<QPointF> crosshair;
  std::optional<QRectF> box;
  bool boxDoubtful = false;
  std::optional<double> wipe;
  std::optional<QLineF> line;
  QPointF lineReach;  ///< From the line to the edge of what it averages.
  std::optional<QPointF> lineCursor;
  double pixelsPerUnit = 0;  ///< For the scale bar; there is none at 0.
  QString unit;
  std::vector<std::pair<QRectF, QString>> values;

  bool operator==(const SliceMarks&) const = default;
};

void paint(QPainter& painter, const QRectF& pane, const SliceMarks& marks);

}  // namespace limpid::ui
