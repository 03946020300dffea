#pragma once

#include <optional>

#include "core/job/pipeline.h"
#include "core/job/region_solver.h"
#include "ui/model/position.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// What the cost of a preview depends on, besides its size.
struct PreviewCosts {
  std::shared_ptr<const Backend> backend;
  Index3 frameExtent;  ///< After all steps, as are regions.
  Index3 psfExtent;
  Boundary boundary = Boundary::Open;
  std::int64_t channels = 1;
  bool denoises = false;  ///< The full halo is then the whole frame.
  std::shared_ptr<const Pipeline> pipeline;

  Index3 solvedExtent(const Box& region, Halo halo) const;
  double secondsPerIteration(const Box& region, Halo halo) const;
  bool operator==(const PreviewCosts&) const = default;
};

/// The largest region that the device keeps interactive.
Index3 interactiveExtent(const PreviewCosts& costs);

/// The region that is previewed. It always holds the crosshair, and moves with it if it must.
class PreviewBox : public Model {
 public:
  explicit PreviewBox(Position& position);

  /// Starts again with another stack.
  void reset(Index3 frameExtent);

  /// `costs` is empty while the device or the PSF is not known.
  void update(const std::optional<PreviewCosts>& costs);

  /// Empty until it has been sized.
  const std::optional<Box>& box() const { return box_; }

  /// Moves or shrinks `box` into the stack, and takes the crosshair along.
  void setBox(const Box& box);
  void resize(Index3 extent);

  /// Whether the size follows the device's speed.
  bool automatic() const { return automatic_; }
  void setAutomatic(bool automatic);

 private:
  Position& position_;
  Index3 frameExtent_;
  std::optional<Box> box_;
  bool automatic_ = true;
  std::optional<PreviewCosts> sizedFor_;
  Worker worker_;
};

}  // namespace limpid::ui
