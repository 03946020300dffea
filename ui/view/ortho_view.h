#pragma once

#include "ui/view/pane.h"
#include "ui/view/slice_gestures.h"

class QGridLayout;

namespace limpid::ui {

class ProjectionPane;
class SlicePane;

/// The panes: XY with YZ to its right, XZ below and the projection in the corner; or XY and XZ in
/// pairs side by side.
class OrthoView : public QWidget {
  Q_OBJECT

 public:
  explicit OrthoView(Session& session);
  ~OrthoView() override;

  Camera& camera() { return camera_; }
  void zoomBy(double factor);
  void showActualSize();
  void resetView();

  /// The next drag in a slice draws the profile's line.
  void expectLine();

  bool wheelZooms() const { return modes_.wheelZooms; }
  void setWheelZooms(bool zooms) { modes_.wheelZooms = zooms; }

  /// Gives the keys to a pane that is on show.
  void takeFocus();

  bool isFilled() const { return alone_ != nullptr; }
  /// With the pane under the pointer, or else the one last used; or goes back to all panes.
  void toggleFilled();

  /// The voxels in view in the XY pane, through all of Z.
  Box visibleBox() const;

 signals:
  void filledChanged();

 private:
  void fillWith(QWidget* pane);
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool handleHeldKey(const QKeyEvent& event);
  void arrange();
  void keepFitted();
  void keepCrosshairInView();

  Session& session_;
  Camera camera_;
  PointerModes modes_;
  QGridLayout* grid_;
  std::vector<SlicePane*> slices_;  ///< YZ, XZ, XY, then the references for XZ and XY.
  ProjectionPane* projection_;
  QWidget* alone_ = nullptr;
  std::optional<std::pair<bool, QWidget*>> arranged_;
  Index3 crosshair_;
};

}  // namespace limpid::ui
