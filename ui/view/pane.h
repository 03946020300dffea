#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/model/scene.h"

namespace limpid::ui {

/// When it fires, a pane draws. Benchmarks tell drawing from other work by this type.
class RedrawTimer : public QTimer {};

/// A canvas with marks painted over it. Any number of changes lead to one drawing.
class Pane : public QWidget {
 public:
  void scheduleRedraw();

  /// The picture without its marks.
  QWidget* canvas() const { return canvas_; }

 protected:
  Pane(const QString& name, int redrawMilliseconds);

  void setCanvas(QWidget* canvas);
  void repaintMarks() { overlay_->update(); }

  virtual void redraw() = 0;
  virtual void paintMarks(QPainter& painter) const = 0;

  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  class Overlay;

  QWidget* canvas_ = nullptr;
  QWidget* overlay_ = nullptr;
  RedrawTimer timer_;
};

/// A label on a dark plate in a corner of `area`.
void paintCaption(QPainter& painter, const QRectF& area, Qt::Alignment corner,
                  const Caption& caption);

}  // namespace limpid::ui
