#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/device/convolver.h"
#include "core/solve/make_penalty.h"
#include "core/solve/preconditioner.h"
#include "core/solve/problem.h"
#include "core/solve/solver.h"

namespace limpid {

/// Richardson-Lucy on one grid with one PSF, written once for every device. It is reused from one
/// preview or time point to the next.
class RichardsonLucy final : public Solver {
 public:
  /// `kernels` are those of a Blur.
  RichardsonLucy(const Backend& backend, const Plan& plan, std::span<const Volume> kernels);

  const Plan& plan() const { return plan_; }

  /// Others that fit the plan.
  void setKernels(std::span<const Volume> kernels);

  /// For settings with another back projector than the adjoint: the kernel whose adjoint it is, of
  /// the PSF's extent.
  void setBackProjector(const Volume& kernel);

  /// For several kernels, before restart(): `weightOf(kernel, plane)`. Planes count from the data's
  /// first, and reach beyond the data on both sides.
  void setWeights(const std::function<float(std::size_t, std::int64_t)>& weightOf);

  /// It is followed only if the settings ask for preconditioning.
  void setGains(const GainSchedule& gains) { gains_ = gains; }

  /// `data` must have been through measuredCounts() if their levels say so.
  void setData(const Volume& data);
  void dropData();

  /// Goes back to iteration 0. The voxel size only matters to regularisers. Estimates are divided
  /// by `lightShare`, which is the PSF's.
  void restart(const SolverSettings& settings, const Levels& levels, const VoxelSize& voxelSize,
               double lightShare = 1, const Conventions& conventions = {});

  /// After restart(), puts what estimate() gave for all the data in the place of the flat start.
  void continueFrom(const Volume& estimate);

  void iterate() override;
  int iteration() const { return iteration_; }
  void estimate(Index3 origin, Volume& part) override;
  void blurredEstimate(Index3 origin, Volume& part) override;

 private:
  Int3 grid() const { return toInt3(plan_.transform.grid); }
  bool matched() const { return settings_.backProjector == BackProjector::Adjoint; }
  bool hasMomentum() const;
  GainSchedule gains() const { return localRatio_ ? gains_ : GainSchedule(); }
  float countsPerUnit() const;
  void run(Pass pass);
  Buffer allocateGrid();
  void keepIf(bool needed, Buffer& buffer);
  void dropTable();
  void prepareSensitivity(bool masked);
  formulas::Start usualStart() const;
  void start(const formulas::Start& step);
  formulas::Probe probe() const { return {estimate_.get(), previous_.get(), lead_}; }
  void loadProbe();
  void takeRatio(Pass::Input forUpdate, double noiseFloor);
  /// Puts the new estimate in the place of the previous one. With a lead, the next probe follows.
  void update(Pass::Input input, std::optional<formulas::Lead> nextLead);
  /// Returns the next momentum.
  float updateWithBiggsAndrews();
  const float* shownEstimate();

  Plan plan_;
  std::vector<Volume> kernels_;
  Volume weights_;
  std::unique_ptr<Convolver> convolver_;

  Buffer weightsOnDevice_;
  Buffer samples_;
  Buffer sensitivityValues_;
  Buffer unitSensitivity_;
  Buffer estimate_;
  Buffer previous_;
  Buffer scratch_;
  std::int64_t scratchFloats_ = 0;
  std::optional<LocalRatio> localRatio_;
  Buffer lastChange_;
  Buffer misfit_;
  Buffer agreement_;

  formulas::Data data_;
  formulas::Lead lead_;
  Sensitivity sensitivity_;
  bool sensitivityIsMasked_ = false;
  Penalty penalty_;
  SolverSettings settings_;
  Conventions conventions_;
  Levels levels_;
  double lightShare_ = 1;
  GainSchedule gains_;
  int iteration_ = 0;
  bool lightIsAstray_ = false;
};

}  // namespace limpid
