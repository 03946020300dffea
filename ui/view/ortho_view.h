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

 private:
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
  std::optional<bool> sideBySide_;
  Index3 crosshair_;
};

}  // namespace limpid::ui
