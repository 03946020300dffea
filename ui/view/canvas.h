#pragma once

// The only drawing that VTK does, and the only file pair that knows of it.

#include <QColor>
#include <QRectF>
#include <memory>

#include "ui/picture/slice_image.h"

class QWidget;

namespace limpid::ui {

/// Microscope images are judged against a dark surround, in either theme.
inline constexpr QColor kPaneColour{22, 25, 30};

/// Must come before the QApplication is made.
void requestOpenGl();

/// Draws a slice with unsmoothed voxels.
class SliceCanvas {
 public:
  explicit SliceCanvas(QWidget* parent);
  ~SliceCanvas();

  QWidget* widget() const;

  /// `target` is in the widget's coordinates.
  void draw(const RgbImage& image, const QRectF& target);

 private:
  struct VtkObjects;
  std::unique_ptr<VtkObjects> pipeline_;
};

/// Draws the brightest voxel along each line of sight, in up to four channels.
class ProjectionCanvas {
 public:
  static constexpr std::size_t kMostChannels = 4;

  /// Angles are in degrees; at zero the stack is seen as in the XY pane.
  struct View {
    double turn = -25;
    double tilt = 30;
    double zoom = 1;

    bool operator==(const View&) const = default;
  };

  explicit ProjectionCanvas(QWidget* parent);
  ~ProjectionCanvas();

  QWidget* widget() const;

  /// Each layer holds one patch with an overview, all of the same box. There may be none.
  void setLayers(const std::vector<Layer>& layers, Vector3 voxelSize);
  void draw(const View& view);

 private:
  struct VtkObjects;
  std::unique_ptr<VtkObjects> pipeline_;
};

}  // namespace limpid::ui
