#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "core/diagnostics/camera_benchmark.h"

namespace limpid {

struct OperationTiming : Timing {
  Index3 output;  ///< Or what is read of each volume, where nothing is written.
};

struct BenchmarkResult {
  Index3 stack;
  Index3 psf;
  std::vector<IterationTiming> iterations;
  std::vector<Timing> baselines;            ///< The first is one copy of a float volume.
  std::vector<OperationTiming> operations;  ///< On a float volume that fills the grid.
  std::vector<CameraTiming> cameras;
};

/// Times the iteration that users get on the largest random uint16 stack that `grid` holds with
/// open boundaries, beside the device's baselines on `grid` itself.
BenchmarkResult runBenchmark(const Backend& backend, Index3 grid, bool withCameras,
                             std::stop_token stop = {});

}  // namespace limpid
