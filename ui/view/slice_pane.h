#pragma once

#include "ui/view/canvas.h"
#include "ui/view/pane.h"
#include "ui/view/slice_gestures.h"
#include "ui/view/slice_marks.h"

namespace limpid::ui {

/// One slice through the crosshair.
class SlicePane : public Pane {
 public:
  /// A reference pane is the left one of a pair side by side.
  enum class Role { Main, Reference };

  SlicePane(Session& session, Camera& camera, const PointerModes& modes, int normal, Role role);

  int normal() const { return normal_; }
  SliceGeometry sliceGeometry() const;
  const SliceMarks& marks() const { return marks_; }

  /// Where the split may lie: the part of the result that is in view.
  QRectF wipeRange() const;

 private:
  /// What the canvas depends on.
  struct Drawing {
    SliceGeometry geometry;
    SliceGrid grid;
    Look look;
    std::optional<Look> left;
    int leftColumns = 0;

    bool operator==(const Drawing&) const = default;
  };

  /// And a scale bar.
  bool hasCaption() const { return normal_ == 2 || size() == parentWidget()->size(); }

  void redraw() override;
  void paintMarks(QPainter& painter) const override;
  SliceMarks marksFor(const Drawing& drawing) const;
  void addValues(const Drawing& drawing, SliceMarks& marks) const;

  Session& session_;
  const Camera& camera_;
  int normal_;
  Role role_;
  SliceCanvas canvas_{this};
  SliceGestures gestures_;
  Drawing drawn_;
  SliceMarks marks_;
};

}  // namespace limpid::ui
