#pragma once

#include <memory>

#include "core/solve/convolver.h"
#include "core/solve/levels.h"
#include "core/solve/plan.h"

namespace limpid {

/// Richardson-Lucy on one grid with one PSF, written once for every device. It is reused from one
/// preview or time point to the next. Positions are in the data's coordinates.
class Workspace {
 public:
  /// `psf` is of unit sum and centred at index n / 2.
  Workspace(const Backend& backend, const Plan& plan, const Volume& psf);

  const Plan& plan() const { return plan_; }

  void setData(const Volume& data);

  /// Goes back to iteration 0. The voxel size only matters to regularisers.
  void restart(const SolverSettings& settings, const Levels& levels, const VoxelSize& voxelSize);

  /// Returns the misfit that the iteration started from: |y - (Hv + b)| / |y|.
  double iterate();
  int iteration() const { return iteration_; }

  /// x, in counts.
  void estimate(Index3 origin, Volume& part);

  /// Hx, in counts.
  void blurredEstimate(Index3 origin, Volume& part);

 private:
  Int3 grid() const { return toInt3(plan_.transform.grid); }
  float countsPerUnit() const;
  Buffer allocateGrid();
  void keepIf(bool needed, Buffer& buffer);
  void prepareSensitivity(bool masked);
  void update(float* estimate, float momentum, bool feedsNextPass);
  void updateWithBiggsAndrews();

  Plan plan_;
  Volume psf_;
  std::unique_ptr<Convolver> convolver_;

  Buffer samples_;
  Buffer sensitivityValues_;
  Buffer estimate_;
  Buffer probe_;
  Buffer spareProbe_;
  Buffer lastChange_;
  Buffer misfit_;
  Buffer agreement_;

  steps::Data data_;
  Sensitivity sensitivity_;
  bool sensitivityIsMasked_ = false;
  GradientPenalty penalty_;
  SolverSettings settings_;
  Levels levels_;
  int iteration_ = 0;
};

}  // namespace limpid
