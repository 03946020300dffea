#pragma once

#include <optional>

#include "core/diagnostics/iteration_timing.h"

namespace limpid {

struct CameraTiming {
  std::string name;
  Index3 stack;
  Index3 psf;
  std::optional<IterationTiming> iteration;  ///< Empty if the device has no room for it.

  double picosecondsPerVoxel() const {
    return 1e9 * iteration->milliseconds / static_cast<double>(voxelCount(stack));
  }
};

/// Times an iteration on stacks of the sizes that cameras give, each with the PSF of its optics.
std::vector<CameraTiming> timeCameraStacks(const Backend& backend, const std::stop_token& stop);

}  // namespace limpid
