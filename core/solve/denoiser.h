#pragma once

#include <memory>
#include <vector>

#include "core/camera/levels.h"
#include "core/device/convolver.h"
#include "core/solve/plan.h"
#include "core/solve/solver.h"

namespace limpid {

/// Gradient descent on the regularisers alone, in steps of one length, as in ASD-POCS. The estimate
/// keeps the data's background, and a voxel that is not finite stays out of it as NaN.
class Denoiser final : public Solver {
 public:
  /// `step` is each iteration's root-mean-square change, as a share of the data's noise. Without
  /// regularisers it descends on total variation.
  Denoiser(const Backend& backend, const Volume& data, const SolverSettings& settings, double step,
           const Levels& levels, const VoxelSize& voxelSize);

  static std::int64_t peakBytes(const Backend& backend, Index3 extent, Boundary boundary);

  /// The multiple of the gradient that each iteration so far has taken.
  const std::vector<float>& rates() const { return rates_; }

  /// Takes these instead of its own, so that parts of a volume all move alike.
  void follow(std::vector<float> rates) { rates_ = std::move(rates); }

  void iterate() override;
  void estimate(Index3 origin, Volume& part) override;
  void blurredEstimate(Index3 origin, Volume& part) override;

 private:
  void download(Index3 origin, double offset, Volume& part);

  Plan plan_;
  Levels levels_;
  Penalty penalty_;
  double floor_ = 0;       ///< The counts that zero stands for on the device.
  double stepLength_ = 0;  ///< Over the whole volume, in units of the scale.
  std::vector<float> rates_;
  int iteration_ = 0;

  std::unique_ptr<Convolver> device_;
  Buffer estimate_;
  Buffer gradient_;
  Buffer sums_;
};

}  // namespace limpid
