#pragma once

#include "core/job/pipeline.h"
#include "core/job/region_solver.h"

namespace limpid::ui {

/// A RegionSolver between a recipe's steps: its region and boxes are in the output's voxels.
class FrameSolver {
 public:
  explicit FrameSolver(std::shared_ptr<const Backend> backend) : solver_(std::move(backend)) {}

  /// `pipeline` may be null if the recipe only solves, and `input` empty if it solves nothing.
  void start(std::shared_ptr<const Pipeline> pipeline, Frame frame, const FrameInput& input,
             const Recipe& recipe, Halo halo);

  double iterate() { return solves_ ? solver_.iterate() : 0; }

  Volume estimate(const Box& box, const std::stop_token& stop);

  /// Without a solve, what the steps took from the raw data.
  Volume residual(const Box& box, const std::stop_token& stop);

 private:
  Volume fromRegion(const Box& box, const Pipeline::Solved& fetch) const;
  Volume fetchInSlabs(const Box& box, const std::stop_token& stop);

  RegionSolver solver_;
  std::shared_ptr<const Pipeline> pipeline_;
  Frame frame_;
  std::shared_ptr<const Volume> data_;
  Box region_;  ///< In the solver's frame.
  bool solves_ = true;
};

}  // namespace limpid::ui
