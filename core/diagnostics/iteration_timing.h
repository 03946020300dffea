#pragma once

#include <span>
#include <stop_token>

#include "core/image/volume.h"
#include "core/solve/plan.h"

namespace limpid {

struct IterationTiming : Timing {
  FftGrid transform;
  double bytesPerVoxel = 0;  ///< Of the device's memory, for each voxel of the grid.
};

struct TimedSolve {
  std::string name;
  SolverSettings settings;
  bool masked = false;
  int kernels = 1;
};

/// Of uint16, from 100 to 1099.
Volume randomStack(Index3 extent);

/// On a randomStack(). It takes as many of `kernels` as `solve` asks for.
IterationTiming timeIteration(const Backend& backend, Plan plan, const TimedSolve& solve,
                              const Volume& stack, std::span<const Volume> kernels,
                              const std::stop_token& stop);

}  // namespace limpid
