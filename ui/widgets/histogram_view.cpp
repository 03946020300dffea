#include "ui/widgets/histogram_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

constexpr int kInset = 5;
constexpr int kStripHeight = 8;

}  // namespace

HistogramView::HistogramView() {
  setFixedHeight(54);
  setCursor(Qt::SizeHorCursor);
  setToolTip(tr("Drag the limits: values beyond them are shown as darkest or brightest."));
}

void HistogramView::display(const std::shared_ptr<const Histogram>& histogram, const Tone& tone) {
  if (histogram != histogram_ || tone != tone_) {
    histogram_ = histogram;
    tone_ = tone;
    fitSpan();
  }
}

void HistogramView::fitSpan() {
  if (dragged_ == nullptr) {
    const Limits values = histogram_ ? histogram_->range : tone_.limits;
    span_ = {std::min(values.low, tone_.limits.low), std::max(values.high, tone_.limits.high)};
  }
  update();
}

double HistogramView::columnOf(double value) const {
  return std::lerp(kInset, width() - kInset, (value - span_.low) / (span_.high - span_.low));
}

double HistogramView::valueAt(double column) const {
  return std::lerp(span_.low, span_.high, (column - kInset) / (width() - 2 * kInset));
}

void HistogramView::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  const double floor = height() - kStripHeight;
  painter.fillRect(rect().adjusted(kInset, 0, -kInset, 0), colours().field);
  const ToneTable table(tone_);
  for (int x = kInset; x < width() - kInset; ++x) {
    const Rgb colour = table(valueAt(x));
    painter.fillRect(QRectF(x, floor, 1, kStripHeight), QColor(colour[0], colour[1], colour[2]));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  if (histogram_) {
    const auto& counts = histogram_->counts;
    const double tallest = std::log1p(std::max(std::ranges::max(counts), 1));
    const double left = columnOf(histogram_->range.low);
    const double binWidth = (columnOf(histogram_->range.high) - left) / counts.size();
    QPolygonF outline{QPointF(left, floor)};
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      const double top = floor - (floor - 3) * std::log1p(counts[bin]) / tallest;
      outline << QPointF(left + bin * binWidth, top) << QPointF(left + (bin + 1) * binWidth, top);
    }
    painter.setBrush(colours().disabled);
    painter.drawPolygon(outline << QPointF(outline.last().x(), floor));
  }
  painter.setBrush(colours().accent);
  for (const double limit : {tone_.limits.low, tone_.limits.high}) {
    painter.drawRect(QRectF(columnOf(limit) - 0.75, 0, 1.5, height()));
    painter.drawRoundedRect(QRectF(columnOf(limit) - 4, floor / 2 - 7, 8, 14), 3, 3);
  }
}

void HistogramView::mousePressEvent(QMouseEvent* event) {
  const bool lower = valueAt(event->position().x()) < (tone_.limits.low + tone_.limits.high) / 2;
  dragged_ = lower ? &Limits::low : &Limits::high;
  mouseMoveEvent(event);
}

void HistogramView::mouseMoveEvent(QMouseEvent* event) {
  if (dragged_ != nullptr) {
    Limits limits = tone_.limits;
    limits.*dragged_ = valueAt(event->position().x());
    emit limitsDragged(limits);
  }
}

void HistogramView::mouseReleaseEvent(QMouseEvent*) {
  dragged_ = nullptr;
  fitSpan();
}

}  // namespace limpid::ui
