#pragma once

#include <QRectF>

#include "ui/model/model.h"
#include "ui/picture/slice_image.h"

namespace limpid::ui {

/// The zoom and centre that all slices share. In its coordinates voxel i spans i to i + 1.
class Camera : public Model {
 public:
  /// Pixels across a voxel in x.
  double zoom() const { return zoom_; }
  Vector3 centre() const { return centre_; }

  /// Whether it keeps the whole stack in view as panes change size.
  bool fitting() const { return fitting_; }
  void startFitting() { assign(fitting_, true); }
  void fit(double zoom, Index3 extent);

  void zoomAbout(Vector3 fixed, double factor);
  void moveTo(Vector3 centre);

  /// Whether the crosshair and the preview's box are drawn.
  bool guidesShown() const { return guidesShown_; }
  void showGuides(bool shown) { assign(guidesShown_, shown); }

 private:
  bool guidesShown_ = true;
  double zoom_ = 1;
  Vector3 centre_;
  bool fitting_ = true;
};

Vector3 cornerOf(Index3 voxel);
Vector3 centreOf(Index3 voxel);

/// Where the voxels of one slice lie in its pane.
struct SliceGeometry {
  int normal = 2;
  std::int64_t position = 0;
  QSizeF pane;
  Vector3 centre;
  Vector3 scale{1, 1, 1};  ///< Pixels across a voxel.

  QPointF toPixel(Vector3 point) const;
  Vector3 toPoint(QPointF pixel) const;
  Index3 voxelAt(QPointF pixel) const;
  QRectF rectOf(const Box& box) const;

  /// The voxels in view, thinned to about one for each pixel of the screen.
  SliceGrid visibleGrid(Index3 extent, double devicePixelRatio) const;

  /// What the pixels of `grid` cover.
  QRectF rectOf(const SliceGrid& grid) const;

  bool operator==(const SliceGeometry&) const = default;
};

}  // namespace limpid::ui
