#include "ui/view/slice_pane.h"

#include <algorithm>
#include <cmath>

namespace limpid::ui {
namespace {

std::optional<double> shownValue(const Session& session, const Look& look, int normal, Index3 at) {
  for (const auto* layers : {&look.cover, &look.base}) {
    for (const Layer& layer : *layers) {
      if (const auto value = shownValueAt(session, layer.picture, normal, at)) {
        return value;
      }
    }
  }
  return std::nullopt;
}

/// What a slice's name must add while the stack is browsed.
QString describeDetail(const Look& look, const SliceGrid& grid) {
  for (const auto* layers : {&look.cover, &look.base}) {
    if (layers->empty()) {
      continue;
    }
    const Layer& layer = layers->front();
    const Patch* first = findPatch(layer.picture, layer.frame);
    if (first != nullptr && first->isBackdrop) {
      const Patch& patch =
          *findSlice(layer.picture, layer.frame, grid.normal, grid.box.origin[grid.normal]);
      const std::int64_t step = patch.step[acrossAxis(grid.normal)];
      return patch.isBackdrop ? QObject::tr(" · reading")
             : patch.isReduced()
                 ? QString(" · 1:%1").arg(std::max(step, patch.step[downAxis(grid.normal)]))
                 : QString();
    }
  }
  return {};
}

}  // namespace

SlicePane::SlicePane(Session& session, Camera& camera, const PointerModes& modes, int normal,
                     Role role)
    : Pane(planeName(normal) + QString(role == Role::Main ? "" : " reference"), 0),
      session_(session),
      camera_(camera),
      normal_(normal),
      role_(role),
      gestures_(*this, session, camera, modes) {
  setCanvas(canvas_.widget());
  connect(&camera, &Model::changed, this, &Pane::scheduleRedraw);
  connect(&session, &Model::changed, this, &Pane::scheduleRedraw);
}

SliceGeometry SlicePane::sliceGeometry() const {
  const Vector3 voxel = drawnVoxelSize(session_);
  const double zoom = camera_.zoom();
  return {.normal = normal_,
          .position = session_.position.crosshair()[normal_],
          .pane = size(),
          .centre = camera_.centre(),
          .scale = {zoom, zoom * voxel.y / voxel.x, zoom * voxel.z / voxel.x}};
}

QRectF SlicePane::wipeRange() const {
  const Box whole = wholeBox(session_.shownStack().extent);
  const bool final = session_.shown().kind == Shown::Kind::Final;
  return sliceGeometry().rectOf(final ? whole : session_.box.box().value_or(whole)) & rect();
}

void SlicePane::redraw() {
  const Scene scene = role_ == Role::Main ? mainScene(session_) : referenceScene(session_);
  const SliceGeometry geometry = sliceGeometry();
  Drawing drawing{geometry, geometry.visibleGrid(session_.shownStack().extent, devicePixelRatio()),
                  scene.look};
  if (session_.comparison.projects()) {
    drawing.grid.box.origin[normal_] = 0;
  } else if (role_ == Role::Main) {
    session_.raw.look(drawing.grid);
    if (session_.shown().kind == Shown::Kind::Final) {
      session_.result.frames().look(drawing.grid);
    }
  }
  SliceMarks marks = marksFor(drawing);
  marks.name +=
      session_.comparison.projects() ? QString() : describeDetail(drawing.look, drawing.grid);
  if (hasCaption()) {
    marks.caption = scene.caption;
  }
  marks.boxDoubtful = scene.caption.doubtful;
  if (session_.comparison.shownMode() == ViewMode::Split) {
    const Scene reference = referenceScene(session_);
    const QRectF range = wipeRange();
    const int across = acrossAxis(normal_);
    marks.wipe = std::lerp(range.left(), range.right(), session_.comparison.wipe());
    marks.leftCaption = hasCaption() ? reference.caption : Caption();
    drawing.left = reference.look;
    drawing.leftColumns =
        drawing.grid.countBefore(across, std::llround(geometry.toPoint({*marks.wipe, 0})[across]));
  }
  addValues(drawing, marks);
  if (drawing != drawn_) {
    drawn_ = drawing;
    RgbImage image = paintSlice(drawing.look, drawing.grid);
    if (drawing.left) {
      wipe(image, paintSlice(*drawing.left, drawing.grid), drawing.leftColumns);
    }
    canvas_.draw(image, geometry.rectOf(drawing.grid));
  }
  if (marks != marks_) {
    marks_ = marks;
    repaintMarks();
  }
}

SliceMarks SlicePane::marksFor(const Drawing& drawing) const {
  const SliceGeometry& geometry = drawing.geometry;
  const Position& position = session_.position;
  SliceMarks marks{.name = QString("%1 · %2 %3")
                               .arg(planeName(normal_))
                               .arg(QChar('x' + normal_))
                               .arg(geometry.position),
                   .image = geometry.rectOf(wholeBox(session_.shownStack().extent)),
                   .unit = lengthUnit(session_)};
  if (hasCaption() && (normal_ != 0 || session_.shownStack().voxelSize.z)) {
    marks.pixelsPerUnit = geometry.scale.x / drawnVoxelSize(session_).x;
  }
  if (camera_.guidesShown()) {
    marks.crosshair = geometry.toPixel(centreOf(position.crosshair()));
  }
  const bool previewing = session_.shown().kind != Shown::Kind::Final ||
                          session_.comparison.mode() == ViewMode::Residual;
  if (camera_.guidesShown() && session_.box.box() && previewing && !session_.lacksPsf() &&
      !session_.lacksRaw()) {
    marks.box = geometry.rectOf(*session_.box.box());
  }
  const bool projects = session_.comparison.projects();
  if (projects) {
    marks.name = tr("%1 · maximum%2")
                     .arg(planeName(normal_),
                          session_.rawProjection.isCoarse() ? tr(", coarse") : QString());
  }
  const ProfileLine line = position.profileLine();
  const bool liesHere =
      projects ? line.normal == normal_
               : line.from[normal_] == geometry.position && line.to[normal_] == geometry.position;
  if (liesHere && (position.line() || position.profileCursor() || line.width > 1)) {
    marks.line = {geometry.toPixel(centreOf(line.from)), geometry.toPixel(centreOf(line.to))};
    const Vector3 stride = strideAcross(line, drawnVoxelSize(session_));
    marks.lineReach =
        (geometry.toPixel(stride) - geometry.toPixel({})) * (line.width > 1 ? line.width / 2.0 : 0);
    if (const std::optional<double> share = position.profileCursor()) {
      marks.lineCursor = marks.line->pointAt(*share);
    }
  }
  return marks;
}

void SlicePane::addValues(const Drawing& drawing, SliceMarks& marks) const {
  const int across = acrossAxis(normal_);
  const Vector3 scale = drawing.geometry.scale;
  if (std::min(scale[across], scale[downAxis(normal_)]) <
      fontMetrics().horizontalAdvance("0.0000000")) {
    return;
  }
  forEachIndex(drawing.grid.box.extent, [&](Index3 offset) {
    const Index3 at = drawing.grid.box.origin + offset;
    const Look& look = offset[across] < drawing.leftColumns ? *drawing.left : drawing.look;
    if (const auto value = shownValue(session_, look, normal_, at)) {
      marks.values.emplace_back(drawing.geometry.rectOf(Box{at, {1, 1, 1}}), formatValue(*value));
    }
  });
}

void SlicePane::paintMarks(QPainter& painter) const {
  paint(painter, rect(), marks_);
}

}  // namespace limpid::ui
