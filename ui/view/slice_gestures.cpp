#include "ui/view/slice_gestures.h"

#include <QMouseEvent>
#include <algorithm>
#include <cmath>

#include "ui/view/slice_pane.h"

namespace limpid::ui {
namespace {

constexpr double kReach = 6;

bool near(double a, double b) {
  return std::abs(a - b) <= kReach;
}

}  // namespace

SliceGestures::SliceGestures(SlicePane& pane, Session& session, Camera& camera,
                             const PointerModes& modes)
    : pane_(pane), session_(session), camera_(camera), modes_(modes) {
  pane.setMouseTracking(true);
  pane.installEventFilter(this);
}

bool SliceGestures::eventFilter(QObject*, QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
      drag_ = dragFrom(*static_cast<QMouseEvent*>(event));
      [[fallthrough]];
    case QEvent::MouseMove:
      move(*static_cast<QMouseEvent*>(event));
      return true;
    case QEvent::MouseButtonRelease:
      drag_ = {};
      return true;
    case QEvent::Wheel:
      turnWheel(*static_cast<QWheelEvent*>(event));
      return true;
    case QEvent::Leave:
      session_.position.setPointer(std::nullopt);
      return false;
    default:
      return false;
  }
}

void SliceGestures::move(const QMouseEvent& event) {
  if (drag_.moveTo) {
    drag_.moveTo(event.position());
  } else {
    pane_.setCursor(dragFrom(event).cursor);
  }
  session_.position.setPointer(pane_.sliceGeometry().voxelAt(event.position()));
}

void SliceGestures::turnWheel(const QWheelEvent& event) {
  constexpr double kOneNotch = QWheelEvent::DefaultDeltasPerStep;
  // Some systems turn the wheel sideways while Shift is held.
  const QPoint angle = event.angleDelta();
  const double notches = (angle.y() != 0 ? angle.y() : angle.x()) / kOneNotch;
  const bool modified = event.modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier);
  if (modified != modes_.wheelZooms) {
    camera_.zoomAbout(pane_.sliceGeometry().toPoint(event.position()), std::pow(1.25, notches));
    return;
  }
  // A trackpad sends fractions of a notch.
  wheelSteps_ -= notches;
  const double whole = std::trunc(wheelSteps_);
  wheelSteps_ -= whole;
  session_.position.step(pane_.normal(), static_cast<std::int64_t>(whole));
}

SliceGestures::Drag SliceGestures::dragFrom(const QMouseEvent& event) const {
  const QPointF at = event.position();
  const SliceMarks& marks = pane_.marks();
  if (modes_.panning || event.button() == Qt::MiddleButton) {
    return pan(at);
  }
  if (event.button() == Qt::RightButton) {
    return {};
  }
  if (modes_.drawingLine || event.modifiers().testFlag(Qt::ControlModifier)) {
    return drawLine(at);
  }
  if (marks.wipe && near(at.x(), *marks.wipe)) {
    return moveWipe();
  }
  if (marks.box && session_.box.box() &&
      marks.box->adjusted(-kReach, -kReach, kReach, kReach).contains(at)) {
    const bool left = near(at.x(), marks.box->left());
    const bool top = near(at.y(), marks.box->top());
    const bool side = left || near(at.x(), marks.box->right());
    const bool end = top || near(at.y(), marks.box->bottom());
    if (side || end) {
      return side && end ? resizeBox(left, top) : moveBox(at);
    }
  }
  return {Qt::CrossCursor, [this](QPointF to) { session_.position.setCrosshair(voxelNear(to)); }};
}

SliceGestures::Drag SliceGestures::pan(QPointF start) const {
  return {Qt::OpenHandCursor, [this, start, geometry = pane_.sliceGeometry()](QPointF to) {
            camera_.moveTo(geometry.centre + geometry.toPoint(start) - geometry.toPoint(to));
          }};
}

SliceGestures::Drag SliceGestures::drawLine(QPointF start) const {
  return {Qt::PointingHandCursor, [this, from = voxelNear(start)](QPointF to) {
            const ProfileLine line{from, voxelNear(to), pane_.normal()};
            session_.position.setLine(line.to != from ? std::optional(line) : std::nullopt);
          }};
}

SliceGestures::Drag SliceGestures::moveWipe() const {
  return {Qt::SplitHCursor, [this](QPointF to) {
            const QRectF range = pane_.wipeRange();
            session_.comparison.setWipe((to.x() - range.left()) / std::max(range.width(), 1.0));
          }};
}

SliceGestures::Drag SliceGestures::moveBox(QPointF start) const {
  const Index3 grip = pane_.sliceGeometry().voxelAt(start) - session_.box.box()->origin;
  return {Qt::SizeAllCursor, [this, grip, extent = session_.box.box()->extent](QPointF to) {
            session_.box.setBox({pane_.sliceGeometry().voxelAt(to) - grip, extent});
          }};
}

SliceGestures::Drag SliceGestures::resizeBox(bool fromLeft, bool fromTop) const {
  const auto resize = [this, fromLeft, fromTop, start = *session_.box.box()](QPointF to) {
    const Index3 corner = voxelNear(to);
    Box box = start;
    for (const auto& [axis, fromStart] : {std::pair(acrossAxis(pane_.normal()), fromLeft),
                                          std::pair(downAxis(pane_.normal()), fromTop)}) {
      const std::int64_t fixed = fromStart ? start.end()[axis] - 1 : start.origin[axis];
      box.origin[axis] = std::min(fixed, corner[axis]);
      box.extent[axis] = std::abs(corner[axis] - fixed) + 1;
    }
    session_.box.setBox(box);
  };
  return {fromLeft == fromTop ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor, resize};
}

Index3 SliceGestures::voxelNear(QPointF pixel) const {
  return nearestIn(wholeBox(session_.shownStack().extent), pane_.sliceGeometry().voxelAt(pixel));
}

}  // namespace limpid::ui
