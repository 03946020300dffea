#include "ui/view/projection_pane.h"

#include <QMouseEvent>
#include <algorithm>
#include <cmath>

namespace limpid::ui {
namespace {

/// Casting rays costs more than drawing slices, which should not wait for it.
constexpr int kRedrawMilliseconds = 250;

bool canProject(const std::vector<Layer>& layers) {
  return !layers.empty() && std::ranges::all_of(layers, [&](const Layer& layer) {
    return !layer.picture.empty() && layer.picture.front().overview &&
           layer.picture.front().box() == layers.front().picture.front().box();
  });
}

}  // namespace

ProjectionPane::ProjectionPane(const Session& session)
    : Pane("3D", kRedrawMilliseconds), session_(session) {
  setCanvas(canvas_.widget());
  setCursor(Qt::OpenHandCursor);
  connect(&session, &Model::changed, this, &Pane::scheduleRedraw);
}

void ProjectionPane::resetView() {
  view_ = {};
  drawView();
}

void ProjectionPane::redraw() {
  const Shown& shown = session_.shown();
  const bool raw = session_.comparison.shownMode() == ViewMode::Raw ||
                   findPatch(shown.picture, session_.position.frame()) == nullptr;
  std::vector<Layer> layers = raw ? layersOf(session_, session_.raw.picture(), Side::Raw)
                                  : layersOf(session_, shown.picture, Side::Result);
  Caption caption{raw                                                       ? tr("Raw")
                  : shown.kind == Shown::Kind::Final || session_.lacksRaw() ? tr("Result")
                                                                            : tr("Preview box")};
  if (!raw && (shown.outOfDate || shown.kind == Shown::Kind::Rough)) {
    caption = {shown.outOfDate ? tr("Out of date") : tr("Rough preview"), true};
  }
  if (layers.size() > ProjectionCanvas::kMostChannels) {
    layers.resize(ProjectionCanvas::kMostChannels);
    caption.text += tr(" · channels 1 to %1").arg(layers.size());
  }
  if (!canProject(layers)) {
    // Only slices were kept of this iteration, or the stack is still being read.
    layers = raw ? std::vector<Layer>() : layers_;
    caption = {raw ? tr("Reading") : tr("Out of date"), !raw};
  } else if (layers.front().picture.front().isReduced()) {
    caption.text += tr(" · coarse");
  }
  // Only the first patch is projected; a browsed frame's others change with every slice.
  for (Layer& layer : layers) {
    layer.picture.resize(1);
  }
  if (layers != layers_ || voxelSize_ != drawnVoxelSize(session_)) {
    layers_ = layers;
    voxelSize_ = drawnVoxelSize(session_);
    canvas_.setLayers(layers_, voxelSize_);
    drawnSize_ = {};
  }
  if (drawnSize_ != size()) {
    drawView();
  }
  if (caption != caption_) {
    caption_ = caption;
    repaintMarks();
  }
}

void ProjectionPane::drawView() {
  drawnSize_ = size();
  canvas_.draw(view_);
}

void ProjectionPane::paintMarks(QPainter& painter) const {
  paintCaption(painter, rect(), Qt::AlignLeft | Qt::AlignTop, caption_);
  paintCaption(painter, rect(), Qt::AlignRight | Qt::AlignBottom, {objectName()});
}

void ProjectionPane::mousePressEvent(QMouseEvent* event) {
  grip_ = event->position();
}

void ProjectionPane::mouseMoveEvent(QMouseEvent* event) {
  constexpr double kDegreesPerPixel = 0.6;
  const QPointF moved = (event->position() - grip_) * kDegreesPerPixel;
  grip_ = event->position();
  view_.turn -= moved.x();
  view_.tilt = std::clamp(view_.tilt + moved.y(), -89.0, 89.0);
  drawView();
}

void ProjectionPane::wheelEvent(QWheelEvent* event) {
  view_.zoom = std::clamp(view_.zoom * std::pow(1.002, event->angleDelta().y()), 0.5, 8.0);
  drawView();
}

}  // namespace limpid::ui
