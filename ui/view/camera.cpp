#include "ui/view/camera.h"

#include <algorithm>
#include <cmath>

namespace limpid::ui {

void Camera::fit(double zoom, Index3 extent) {
  assign(zoom_, zoom);
  assign(centre_, {extent.x / 2.0, extent.y / 2.0, extent.z / 2.0});
}

void Camera::zoomAbout(Vector3 fixed, double factor) {
  const double zoom = std::clamp(zoom_ * factor, 0.005, 128.0);
  Vector3 centre;
  for (const int axis : kAxes) {
    centre[axis] = std::lerp(fixed[axis], centre_[axis], zoom_ / zoom);
  }
  zoom_ = zoom;
  moveTo(centre);
}

void Camera::moveTo(Vector3 centre) {
  centre_ = centre;
  fitting_ = false;
  emit changed();
}

Vector3 cornerOf(Index3 voxel) {
  return {1.0 * voxel.x, 1.0 * voxel.y, 1.0 * voxel.z};
}

Vector3 centreOf(Index3 voxel) {
  return cornerOf(voxel) + Vector3{0.5, 0.5, 0.5};
}

QPointF SliceGeometry::toPixel(Vector3 point) const {
  const auto offset = [&](int axis) { return (point[axis] - centre[axis]) * scale[axis]; };
  return {pane.width() / 2 + offset(acrossAxis(normal)),
          pane.height() / 2 + offset(downAxis(normal))};
}

Vector3 SliceGeometry::toPoint(QPointF pixel) const {
  Vector3 point = centre;
  point[acrossAxis(normal)] += (pixel.x() - pane.width() / 2) / scale[acrossAxis(normal)];
  point[downAxis(normal)] += (pixel.y() - pane.height() / 2) / scale[downAxis(normal)];
  point[normal] = position + 0.5;
  return point;
}

Index3 SliceGeometry::voxelAt(QPointF pixel) const {
  const Vector3 point = toPoint(pixel);
  const auto whole = [&](int axis) { return static_cast<std::int64_t>(std::floor(point[axis])); };
  return {whole(0), whole(1), whole(2)};
}

QRectF SliceGeometry::rectOf(const Box& box) const {
  return {toPixel(cornerOf(box.origin)), toPixel(cornerOf(box.end()))};
}

SliceGrid SliceGeometry::visibleGrid(Index3 extent, double devicePixelRatio) const {
  SliceGrid grid{.normal = normal};
  Index3 first = voxelAt({0, 0});
  for (const int axis : {acrossAxis(normal), downAxis(normal)}) {
    grid.stride[axis] = std::max<std::int64_t>(1 / (scale[axis] * devicePixelRatio), 1);
    // The same voxels stay in the picture while it is panned.
    first[axis] -= wrapIndex(first[axis], grid.stride[axis]);
  }
  const Index3 end = voxelAt({pane.width(), pane.height()}) + Index3{1, 1, 1};
  grid.box = intersection({first, end - first}, wholeBox(extent));
  return grid;
}

QRectF SliceGeometry::rectOf(const SliceGrid& grid) const {
  Box covered = grid.box;
  for (const int axis : kAxes) {
    covered.extent[axis] = grid.count(axis) * grid.stride[axis];
  }
  return rectOf(covered);
}

}  // namespace limpid::ui
