#pragma once

#include "ui/view/canvas.h"
#include "ui/view/pane.h"

namespace limpid::ui {

/// A maximum projection of what the slices show, which the mouse turns.
class ProjectionPane : public Pane {
 public:
  explicit ProjectionPane(const Session& session);

  void resetView();

 private:
  void redraw() override;
  void paintMarks(QPainter& painter) const override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void drawView();

  const Session& session_;
  ProjectionCanvas canvas_{this};
  ProjectionCanvas::View view_;
  QPointF grip_;
  std::vector<Layer> layers_;
  Vector3 voxelSize_;
  QSize drawnSize_;
  Caption caption_;
};

}  // namespace limpid::ui
