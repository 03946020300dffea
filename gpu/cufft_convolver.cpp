#include "gpu/cufft_convolver.h"

#include <utility>
#include <vector>

#include "gpu/cuda_convolver.h"
#include "gpu/cufft_plans.h"
#include "gpu/step_kernels.h"
#include "gpu/volume_kernels.h"

namespace limpid::gpu {
namespace {

/// Between passes the signal is its whole spectrum. With several kernels it is real, since their
/// weights may come before the transform.
class CufftConvolver : public CudaConvolver {
 public:
  CufftConvolver(int device, Index3 grid, std::span<const Volume> kernels, Index3 centre)
      : CudaConvolver(device, grid),
        frequencies_(CufftPlans::frequencies(grid)),
        signal_(allocateSpectrum()),
        plans_(grid, stream()) {
    while (otfs_.size() < kernels.size()) {
      otfs_.push_back(allocateSpectrum());
    }
    setKernels(kernels, centre);
    if (isWeighted()) {
      term_ = allocateSpectrum();
      sum_ = allocateSpectrum();
    }
  }

  void setKernels(std::span<const Volume> kernels, Index3 centre) final {
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      makeOtf(kernels[k], centre, otfs_[k]);
    }
  }

  void setBackProjector(const Volume& kernel, Index3 centre) final {
    backOtf_ = allocateSpectrum();
    makeOtf(kernel, centre, backOtf_);
  }

  void run(const Pass& pass) final {
    clearSums(pass);
    if (pass.input != Pass::Input::None) {
      if (!isWeighted()) {
        convolve(pass.input);
      } else {
        pass.input == Pass::Input::Blurred ? blur(pass.weights) : backProject(pass.weights);
        std::swap(signal_, sum_);
      }
    }
    runStepOn(signal_, pass);
    if (pass.feedsNextPass && !isWeighted()) {
      forward(signal_);
    }
  }

 private:
  bool isWeighted() const { return otfs_.size() > 1; }
  Buffer allocateSpectrum() { return allocate(frequencies_ * std::int64_t{sizeof(float2)}); }
  void forward(const Buffer& signal) const { plans_.forward(signal.get(), signal.get<float2>()); }
  void inverse(const Buffer& signal) const { plans_.inverse(signal.get<float2>(), signal.get()); }

  void runStepOn(const Buffer& voxels, const Pass& pass) const {
    runStep(pass, {voxels.get(), grid(), 2 * (grid().x / 2 + 1)},
            pass.feedsNextPass ? Rows{grid().y, grid().z} : pass.rows, stream().get());
  }

  Terms terms(const Buffer& from, const Buffer& to, bool adds) const {
    return {from.get<float2>(), to.get<float2>(), frequencies_, adds};
  }

  void convolve(Pass::Input input) const {
    const Buffer& otf = input == Pass::Input::Sharpened ? backOtf_ : otfs_.front();
    multiplySpectra(terms(signal_, signal_, false), otf.get<float2>(),
                    input != Pass::Input::Blurred, stream().get());
    inverse(signal_);
  }

  void blur(const float* weights) const {
    for (std::size_t k = 0; k < otfs_.size(); ++k) {
      weighPlanes(terms(signal_, term_, false), weights + k * grid().z, grid().z, stream().get());
      forward(term_);
      multiplySpectra(terms(term_, sum_, k > 0), otfs_[k].get<float2>(), false, stream().get());
    }
    inverse(sum_);
  }

  void backProject(const float* weights) const {
    forward(signal_);
    for (std::size_t k = 0; k < otfs_.size(); ++k) {
      multiplySpectra(terms(signal_, term_, false), otfs_[k].get<float2>(), true, stream().get());
      inverse(term_);
      weighPlanes(terms(term_, sum_, k > 0), weights + k * grid().z, grid().z, stream().get());
    }
  }

  void makeOtf(const Volume& kernel, Index3 centre, const Buffer& otf) {
    const Index3 extent{grid().x, grid().y, grid().z};
    const Buffer taps = upload(kernel, kernel.extent().x);
    const formulas::PlaceKernel place{.grid = grid(),
                                      .kernel = taps.get(),
                                      .extent = toInt3(kernel.extent()),
                                      .centre = toInt3(centre),
                                      .gain = 1 / static_cast<float>(voxelCount(extent))};

    runStepOn(otf, {.step = place, .rows = {place.grid.y, place.grid.z}});
    forward(otf);
  }

  std::int64_t frequencies_;
  Buffer signal_;
  Buffer term_;
  Buffer sum_;
  std::vector<Buffer> otfs_;
  Buffer backOtf_;
  CufftPlans plans_;
};

}  // namespace

std::unique_ptr<Convolver> makeCufftConvolver(int device, Index3 grid,
                                              std::span<const Volume> kernels, Index3 centre) {
  return std::make_unique<CufftConvolver>(device, grid, kernels, centre);
}

std::int64_t cufftConvolverBytes(Index3 grid, int kernels) {
  return (kernels > 1 ? 4 + kernels : 3) * CufftPlans::spectrumBytes(grid);
}

}  // namespace limpid::gpu
