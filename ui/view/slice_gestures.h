#pragma once

#include <functional>

#include "ui/model/session.h"
#include "ui/view/camera.h"

class QMouseEvent;
class QWheelEvent;

namespace limpid::ui {

class SlicePane;

/// What changes the meaning of the mouse in all slices.
struct PointerModes {
  bool wheelZooms = false;
  bool panning = false;      ///< Space is held.
  bool drawingLine = false;  ///< The profile has been asked for, and has no line yet.
};

/// What the mouse does in a slice.
class SliceGestures : public QObject {
 public:
  SliceGestures(SlicePane& pane, Session& session, Camera& camera, const PointerModes& modes);

 private:
  /// What a drag from some place would do.
  struct Drag {
    Qt::CursorShape cursor = Qt::CrossCursor;
    std::function<void(QPointF)> moveTo;
  };

  bool eventFilter(QObject* watched, QEvent* event) override;
  void move(const QMouseEvent& event);
  void turnWheel(const QWheelEvent& event);

  Drag dragFrom(const QMouseEvent& event) const;
  Drag pan(QPointF start) const;
  Drag drawLine(QPointF start) const;
  Drag moveWipe() const;
  Drag moveBox(QPointF start) const;
  Drag resizeBox(bool fromLeft, bool fromTop) const;
  Index3 voxelNear(QPointF pixel) const;

  SlicePane& pane_;
  Session& session_;
  Camera& camera_;
  const PointerModes& modes_;
  Drag drag_;
  double wheelSteps_ = 0;
};

}  // namespace limpid::ui
