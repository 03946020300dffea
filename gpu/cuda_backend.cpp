#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/device/fft_sizes.h"
#include "core/device/gpu_module.h"
#include "gpu/baselines.h"
#include "gpu/cufft_convolver.h"
#include "gpu/fused/fused_convolver.h"
#include "gpu/fused/pass_runner.h"
#include "gpu/fused/sizes.h"
#include "gpu/ops/cuda_operations.h"
#include "gpu/resident/cuda_residence.h"
#include "gpu/runtime.h"
#include "limpid_gpu_export.h"

namespace limpid::gpu {
namespace {

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describing itself");
  return value;
}

class CudaBackend : public Backend {
 public:
  explicit CudaBackend(int device)
      : device_(device),
        sharedBytes_(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device)),
        // Kilohertz and bits, transferred on both edges of the clock.
        bytesPerSecond_(2e3 * attribute(cudaDevAttrMemoryClockRate, device) *
                        attribute(cudaDevAttrGlobalMemoryBusWidth, device) / 8) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "describing itself");
    name_ = properties.name;
  }

  std::string id() const override { return fmt::format("cuda:{}", device_); }
  std::string name() const override { return name_; }

  std::int64_t freeBytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaSetDevice(device_), "starting");
    check(cudaMemGetInfo(&free, &total), "starting");
    return static_cast<std::int64_t>(free);
  }

  FftGrid fastestFft(Index3 smallest) const override {
    const FftGrid library = libraryTransform(smallest);
    const std::optional<Index3> fused = fused::smallestGrid(smallest, sharedBytes_);
    return fused && traffic({*fused, true}) < traffic(library) ? FftGrid{*fused, true} : library;
  }

  std::int64_t convolverBytes(const FftGrid& transform, Index3 kernelExtent,
                              int kernels) const override {
    return transform.tuned ? fused::PassRunner::bytes(transform.grid, kernelExtent, kernels)
                           : cufftConvolverBytes(transform.grid, kernels);
  }

  double secondsPerIteration(const FftGrid& transform) const override {
    constexpr double kLaunchSeconds = 60e-6;
    return kLaunchSeconds + traffic(transform) / bytesPerSecond_;
  }

  std::unique_ptr<Convolver> makeConvolver(const FftGrid& transform,
                                           std::span<const Volume> kernels,
                                           Index3 centre) const override {
    constexpr std::int64_t kMostPlanes = 65535;
    constexpr std::int64_t kLargestPlane = std::int64_t{1} << 29;
    const Index3 grid = transform.grid;
    if (grid.x < 2 || grid.z > kMostPlanes || grid.x * grid.y > kLargestPlane) {
      throw Error(
          fmt::format("The GPU cannot take a grid of {}. Use the CPU.", formatExtent(grid)));
    }
    return (transform.tuned ? makeFusedConvolver : makeCufftConvolver)(device_, grid, kernels,
                                                                       centre);
  }

  std::shared_ptr<Operations> makeOperations() const override {
    return makeCudaOperations(device_);
  }

  std::shared_ptr<const Residence> makeResidence() const override {
    return makeCudaResidence(device_);
  }

  std::vector<Timing> timeBaselines(Index3 grid) const override {
    return gpu::timeBaselines(device_, grid);
  }

 private:
  static FftGrid libraryTransform(Index3 smallest) {
    constexpr FactorCosts kCosts{.three = 1.03, .five = 1.04, .seven = 1.07};
    return {.grid = {fastFftLength(smallest.x, kCosts, 4), fastFftLength(smallest.y, kCosts),
                     fastFftLength(smallest.z, kCosts)}};
  }

  /// The bytes that the memory could move in the time of an iteration, as measured on an H100. The
  /// fused kernels skip most padding, so this errs against them.
  static double traffic(const FftGrid& transform) {
    return static_cast<double>(voxelCount(transform.grid)) * (transform.tuned ? 95 : 240);
  }

  int device_;
  int sharedBytes_;
  double bytesPerSecond_;
  std::string name_;
};

int countDevices() {
  constexpr int kMajor = CUDART_VERSION / 1000;
  int driver = 0;
  int count = 0;
  const bool answers = cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (!answers) {
    // On Windows, that is all that CUDA 13 learns of an old driver.
    throw Error(status == cudaErrorNotSupported ? "The NVIDIA driver is too old."
                                                : "No NVIDIA driver is installed.");
  }
  if (status == cudaErrorInsufficientDriver || driver < kMajor * 1000) {
    throw Error(
        fmt::format("The NVIDIA driver is too old: it supports CUDA {}.{}, and Limpid needs {}.",
                    driver / 1000, driver % 1000 / 10, kMajor));
  }
  if (status == cudaErrorNoDevice) {
    throw Error("The NVIDIA driver finds no GPU.");
  }
  if (status != cudaSuccess) {
    throw Error(fmt::format("The NVIDIA driver does not start: {}.", cudaGetErrorString(status)));
  }
  return count;
}

}  // namespace
}  // namespace limpid::gpu

extern "C" LIMPID_GPU_EXPORT void limpidFindGpus(
    std::vector<std::shared_ptr<const limpid::Backend>>& backends) {
  using namespace limpid::gpu;
  const int count = countDevices();
  for (int device = 0; device < count; ++device) {
    if (10 * attribute(cudaDevAttrComputeCapabilityMajor, device) +
            attribute(cudaDevAttrComputeCapabilityMinor, device) >=
        limpid::kOldestCapability) {
      backends.push_back(std::make_shared<CudaBackend>(device));
    }
  }
  if (backends.empty()) {
    throw limpid::Error(
        "The GPU is too old: Limpid needs a GeForce 16 or RTX 20 series, or newer.");
  }
}
