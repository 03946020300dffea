#include "ui/view/ortho_view.h"

#include <QApplication>
#include <QGridLayout>
#include <QKeyEvent>
#include <algorithm>
#include <limits>
#include <utility>

#include "ui/view/projection_pane.h"
#include "ui/view/slice_pane.h"
#include "ui/widgets/number_inputs.h"

namespace limpid::ui {
namespace {

/// The percentage of the room that the depth gets, such that no pane is too small to use.
int depthShare(double side, double depth) {
  return std::clamp(static_cast<int>(100 * depth / (side + depth)), 30, 50);
}

Vector3 sizeInPixelsAtZoom1(const Session& session) {
  const Vector3 voxel = drawnVoxelSize(session);
  const Index3 extent = session.shownStack().extent;
  return {1.0 * extent.x, extent.y * voxel.y / voxel.x, extent.z * voxel.z / voxel.x};
}

}  // namespace

OrthoView::OrthoView(Session& session)
    : session_(session), grid_(new QGridLayout(this)), projection_(new ProjectionPane(session)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  for (const int normal : kAxes) {
    slices_.push_back(new SlicePane(session, camera_, modes_, normal, SlicePane::Role::Main));
  }
  for (const int normal : {1, 2}) {
    slices_.push_back(new SlicePane(session, camera_, modes_, normal, SlicePane::Role::Reference));
  }
  setFocusProxy(slices_[2]);
  qApp->installEventFilter(this);
  connect(&camera_, &Model::changed, this, &OrthoView::keepFitted);
  connect(&session, &Session::stackOpened, this, &OrthoView::resetView);
  connect(&session, &Session::stackOpened, this, [this] { fillWith(nullptr); });
  connect(&session, &Session::reshaped, this, &OrthoView::resetView);
  observe(session, this, [this] {
    modes_.drawingLine = modes_.drawingLine && !session_.position.line();
    arrange();
    keepFitted();
    keepCrosshairInView();
  });
}

// The panes refer to the camera and the modes, so they must go first.
OrthoView::~OrthoView() {
  qApp->removeEventFilter(this);
  qDeleteAll(slices_);
}

void OrthoView::zoomBy(double factor) {
  camera_.zoomAbout(centreOf(session_.position.crosshair()), factor);
}

void OrthoView::showActualSize() {
  zoomBy(1 / camera_.zoom());
}

void OrthoView::resetView() {
  camera_.startFitting();
  projection_->resetView();
}

void OrthoView::expectLine() {
  session_.position.setLine(std::nullopt);
  modes_.drawingLine = true;
}

void OrthoView::takeFocus() {
  (isFilled() ? alone_ : slices_[2])->setFocus();
}

void OrthoView::toggleFilled() {
  const QList<QWidget*> panes = findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
  const auto pointed = std::ranges::find_if(panes, &QWidget::underMouse);
  QWidget* used =
      focusWidget() != nullptr && focusWidget()->isVisible() ? focusWidget() : slices_[2];
  fillWith(isFilled() ? nullptr : pointed != panes.end() ? *pointed : used);
}

void OrthoView::fillWith(QWidget* pane) {
  alone_ = pane;
  arrange();
  takeFocus();
  emit filledChanged();
}

Box OrthoView::visibleBox() const {
  const Index3 extent = session_.shownStack().extent;
  Box box = slices_[2]->sliceGeometry().visibleGrid(extent, 1e9).box;
  box.origin.z = 0;
  box.extent.z = extent.z;
  return box;
}

bool OrthoView::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::Resize && watched->parent() == this) {
    keepFitted();
  } else if (type == QEvent::MouseButtonDblClick && watched->parent() == this) {
    fillWith(isFilled() ? nullptr : static_cast<QWidget*>(watched));
    return true;
  } else if (type == QEvent::WindowDeactivate && watched == this) {
    // The keys will be let go elsewhere.
    modes_.panning = false;
    session_.comparison.holdRaw(false);
  } else if ((type == QEvent::KeyPress || type == QEvent::KeyRelease) && watched->isWidgetType() &&
             static_cast<QWidget*>(watched)->window() == window()) {
    const bool typed = type == QEvent::KeyPress && qobject_cast<QLineEdit*>(watched) != nullptr &&
                       qobject_cast<NumberField*>(watched) == nullptr;
    return !typed && handleHeldKey(*static_cast<QKeyEvent*>(event));
  }
  return false;
}

bool OrthoView::handleHeldKey(const QKeyEvent& event) {
  const bool pressed = event.type() == QEvent::KeyPress;
  if (pressed && event.key() == Qt::Key_Escape && isFilled()) {
    fillWith(nullptr);
    return true;
  }
  // Space presses buttons too, so it pans only while the pointer is here.
  const bool pans = event.key() == Qt::Key_Space &&
                    (underMouse() || isAncestorOf(window()->focusWidget()) || modes_.panning);
  const bool showsRaw = event.key() == Qt::Key_R && (!pressed || !event.modifiers());
  if (pans && !event.isAutoRepeat()) {
    modes_.panning = pressed;
  }
  if (showsRaw && !event.isAutoRepeat()) {
    session_.comparison.holdRaw(pressed);
  }
  return pans || showsRaw;
}

void OrthoView::arrange() {
  const bool paired = session_.comparison.mode() == ViewMode::SideBySide;
  if (std::exchange(arranged_, std::pair(paired, alone_)) != std::pair(paired, alone_)) {
    const auto place = [&](QWidget* pane, int row, int column, bool shown) {
      grid_->removeWidget(pane);
      pane == alone_ ? grid_->addWidget(pane, 0, 0, 2, 2) : grid_->addWidget(pane, row, column);
      pane->setVisible(isFilled() ? pane == alone_ : shown);
    };
    place(slices_[2], 0, paired ? 1 : 0, true);
    place(slices_[0], 0, 1, !paired);
    place(slices_[1], 1, paired ? 1 : 0, true);
    place(projection_, 1, 1, !paired);
    place(slices_[3], 1, 0, paired);
    place(slices_[4], 0, 0, paired);
  }
  const Vector3 size = sizeInPixelsAtZoom1(session_);
  const int right = paired ? 50 : depthShare(size.x, size.z);
  const int bottom = depthShare(size.y, size.z);
  if (right != grid_->columnStretch(1) || bottom != grid_->rowStretch(1)) {
    grid_->setColumnStretch(0, 100 - right);
    grid_->setColumnStretch(1, right);
    grid_->setRowStretch(0, 100 - bottom);
    grid_->setRowStretch(1, bottom);
  }
}

void OrthoView::keepFitted() {
  if (!camera_.fitting() || alone_ == projection_) {
    return;
  }
  constexpr int kMargin = 10;
  const Vector3 size = sizeInPixelsAtZoom1(session_);
  double zoom = std::numeric_limits<double>::max();
  for (const SlicePane* pane : slices_) {
    if (!pane->isHidden()) {
      zoom = std::min({zoom, (pane->width() - kMargin) / size[acrossAxis(pane->normal())],
                       (pane->height() - kMargin) / size[downAxis(pane->normal())]});
    }
  }
  camera_.fit(zoom, session_.shownStack().extent);
}

void OrthoView::keepCrosshairInView() {
  const Index3 before = std::exchange(crosshair_, session_.position.crosshair());
  if (camera_.fitting() || QApplication::mouseButtons() != Qt::NoButton) {
    return;
  }
  Vector3 centre = camera_.centre();
  for (const SlicePane* pane : slices_) {
    const Box seen = pane->sliceGeometry().visibleGrid(session_.shownStack().extent, 1).box;
    for (const int axis : kAxes) {
      const bool lost =
          crosshair_[axis] < seen.origin[axis] || crosshair_[axis] >= seen.end()[axis];
      if (pane->isVisible() && lost && crosshair_[axis] != before[axis]) {
        centre[axis] = centreOf(crosshair_)[axis];
      }
    }
  }
  if (centre != camera_.centre()) {
    camera_.moveTo(centre);
  }
}

}  // namespace limpid::ui
