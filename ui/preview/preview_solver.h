#pragma once

#include <functional>

#include "ui/picture/patch.h"
#include "ui/preview/frame_solver.h"
#include "ui/preview/preview_box.h"

namespace limpid::ui {

/// What decides the path that a preview's iterations take.
struct PreviewJob {
  PreviewCosts costs;
  std::vector<Frame> frames;
  std::vector<FrameInput> inputs;  ///< One for each frame.
  Recipe recipe;                   ///< With a region. Its iterations do not count.

  bool operator==(const PreviewJob& other) const;
};

/// How far along that path to go, and what to fetch there.
struct PreviewGoal {
  int iteration = 1;
  Index3 crosshair;
  bool residual = false;
  bool wholeRegion = false;  ///< Slices through the crosshair would not do.

  bool operator==(const PreviewGoal&) const = default;
};

struct Snapshot {
  int iteration = 0;
  Halo halo = Halo::Full;
  Picture estimate;  ///< For each frame the whole region, or three slices of it.
  Picture residual;
  std::vector<double> misfits;  ///< For each frame, before this iteration.

  bool hasWholeRegion() const { return estimate.front().overview != nullptr; }
  bool hasSlicesThrough(Index3 crosshair) const;
};

/// Iterates all the frames of a preview in step. It belongs to one thread at a time.
class PreviewSolver {
 public:
  explicit PreviewSolver(Halo halo) : halo_(halo) {}

  /// How many iterations it would take to be at `iteration` of `job`.
  int distanceTo(const PreviewJob& job, int iteration) const;

  /// Goes on from where it is if that is on the way, and calls `reached` at least once: after each
  /// iteration, or at once if it is already there.
  void advance(
      const PreviewJob& job, int iteration, const std::stop_token& stop,
      const std::function<void()>& reached = [] {});

  Snapshot slices(Index3 crosshair);
  Snapshot wholeRegion(const std::stop_token& stop);
  Picture residual(const std::stop_token& stop);

  /// Frees the device's memory.
  void release();

 private:
  bool isOnTheWay(const PreviewJob& job, int iteration) const;
  void restart(const PreviewJob& job, const std::stop_token& stop);

  Halo halo_;
  std::optional<PreviewJob> job_;
  std::vector<std::unique_ptr<FrameSolver>> solvers_;
  std::vector<double> misfits_;
  int iteration_ = 0;
};

}  // namespace limpid::ui
