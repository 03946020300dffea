#include "core/device/cpu/cpu_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/platform.h"
#include "core/base/text.h"
#include "core/base/timing.h"
#include "core/device/cpu/cpu_convolver.h"
#include "core/device/cpu/row_steps.h"
#include "core/device/fft_sizes.h"

namespace limpid {
namespace {

class CpuBackend : public Backend {
 public:
  std::string id() const override { return "cpu"; }

  std::string name() const override { return "CPU, " + counted(threadCount(), "thread"); }

  std::int64_t freeBytes() const override { return availableHostMemory(); }

  FftGrid fastestFft(Index3 smallest) const override {
    return {.grid = {fastFftLength(smallest.x, kCpuFactorCosts, kCpuLanes),
                     fastFftLength(smallest.y, kCpuFactorCosts),
                     fastFftLength(smallest.z, kCpuFactorCosts)}};
  }

  std::int64_t convolverBytes(const FftGrid& transform, Index3, int kernels) const override {
    return cpuConvolverBytes(transform.grid, kernels);
  }

  double secondsPerIteration(const FftGrid& transform) const override {
    constexpr double kSecondsPerVoxelOnOneCore = 12e-9;
    // Cores share the memory's bandwidth.
    return kSecondsPerVoxelOnOneCore * static_cast<double>(voxelCount(transform.grid)) /
           std::pow(threadCount(), 0.75);
  }

  std::unique_ptr<Convolver> makeConvolver(const FftGrid& transform,
                                           std::span<const Volume> kernels,
                                           Index3 centre) const override {
    return makeCpuConvolver(transform.grid, kernels, centre);
  }

  std::vector<Timing> timeBaselines(Index3 grid) const override {
    Volume from(grid);
    Volume to(grid);
    std::ranges::fill(from.voxels(), 1.0F);
    return {{"copy", medianMilliseconds([&] { paste(from, to, {}); })}};
  }
};

}  // namespace

std::shared_ptr<const Backend> makeCpuBackend() {
  return std::make_shared<CpuBackend>();
}

}  // namespace limpid
