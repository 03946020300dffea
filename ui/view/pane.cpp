#include "ui/view/pane.h"

#include <QPainter>
#include <QStyle>

namespace limpid::ui {

class Pane::Overlay : public QWidget {
 public:
  explicit Overlay(Pane& pane) : QWidget(&pane), pane_(pane) {
    setAttribute(Qt::WA_TransparentForMouseEvents);
  }

 private:
  void paintEvent(QPaintEvent*) override {
    QPainter painter(this);
    pane_.paintMarks(painter);
  }

  const Pane& pane_;
};

Pane::Pane(const QString& name, int redrawMilliseconds) {
  setObjectName(name);
  setAccessibleName(name);
  setMinimumSize(80, 60);
  setFocusPolicy(Qt::StrongFocus);
  timer_.setSingleShot(true);
  timer_.setInterval(redrawMilliseconds);
  connect(&timer_, &QTimer::timeout, this, [this] {
    if (isVisible()) {
      redraw();
    }
  });
}

void Pane::setCanvas(QWidget* canvas) {
  canvas_ = canvas;
  overlay_ = new Overlay(*this);
}

void Pane::scheduleRedraw() {
  if (!timer_.isActive()) {
    timer_.start();
  }
}

void Pane::resizeEvent(QResizeEvent*) {
  canvas_->setGeometry(rect());
  overlay_->setGeometry(rect());
  scheduleRedraw();
}

void Pane::showEvent(QShowEvent*) {
  scheduleRedraw();
}

void paintCaption(QPainter& painter, const QRectF& area, Qt::Alignment corner,
                  const Caption& caption) {
  if (caption.text.isEmpty()) {
    return;
  }
  constexpr int kPadding = 6;
  const QRect inside = area.toRect().adjusted(kPadding, kPadding, -kPadding, -kPadding);
  const QFontMetrics metrics = painter.fontMetrics();
  const QString text =
      metrics.elidedText(caption.text, Qt::ElideRight, inside.width() - 2 * kPadding);
  const QSize size(metrics.horizontalAdvance(text) + 2 * kPadding, metrics.height() + kPadding);
  const QRect plate = QStyle::alignedRect(Qt::LeftToRight, corner, size, inside);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(caption.doubtful ? QColor(245, 185, 66) : QColor(34, 39, 47, 215));
  painter.drawRoundedRect(plate, 4, 4);
  painter.setPen(caption.doubtful ? QColor(40, 28, 0) : QColor(226, 231, 238));
  painter.drawText(plate, Qt::AlignCenter, text);
  painter.restore();
}

}  // namespace limpid::ui
