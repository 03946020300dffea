#pragma once

#include "core/solve/richardson_lucy.h"

namespace limpid::test {

/// Of unit sum, with no symmetry on any axis.
Volume lopsidedPsf(Index3 extent, unsigned seed = 7);

/// uint16 counts: bright spots and a step, with Poisson noise, on a background of 10.
Volume spottedStack(Index3 extent, unsigned seed = 1);

/// `truth` convolved with `psf` by direct summation, with nothing outside the volume.
Volume blurDirectly(const Volume& truth, const Volume& psf);

struct Problem {
  const Volume& data;
  const Volume& psf;
  SolverSettings settings;
  double background = 10;
  VoxelSize voxelSize{0.1, 0.12, 0.3};
  int iterations = 20;
  std::optional<double> noiseFloor;  ///< Otherwise the background.
  std::optional<double> ceiling;
  int kernels = 1;        ///< With more, `psf` is blended with others that come and go along z.
  double mostGain = 1.5;  ///< If it is preconditioned.
};

/// On the planner's transform, unless one is given.
Volume solve(const Backend& backend, const Problem& problem, std::optional<FftGrid> transform = {});

/// `signal`, which fills the grid, after one pass through the convolver.
Volume convolve(Convolver& convolver, const Volume& signal, Pass::Input direction,
                const Volume& weights = {});

}  // namespace limpid::test
