#include "gpu/cufft_plans.h"

#include <cufft.h>
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/errors.h"

namespace limpid::gpu {
namespace {

void checkCufft(cufftResult status) {
  if (status == CUFFT_ALLOC_FAILED) {
    check(cudaErrorMemoryAllocation, "planning its transforms");
  }
  if (status != CUFFT_SUCCESS) {
    throw Error(fmt::format("cuFFT failed with error {}. Restart Limpid, or use the CPU.",
                            static_cast<int>(status)));
  }
}

/// Returns the size of the work area that the plan needs.
std::size_t makePlan(cufftHandle plan, Index3 grid, cufftType type, cudaStream_t stream) {
  // Slowest axis first. Axes of one voxel change no address, and are left out.
  std::vector<long long> lengths{grid.z, grid.y};
  std::erase(lengths, 1);
  lengths.push_back(grid.x);
  std::size_t workBytes = 0;
  checkCufft(cufftSetAutoAllocation(plan, 0));
  checkCufft(cufftMakePlanMany64(plan, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                                 0, nullptr, 1, 0, type, 1, &workBytes));
  checkCufft(cufftSetStream(plan, stream));
  return workBytes;
}

}  // namespace

CufftPlans::Handle::Handle() {
  checkCufft(cufftCreate(&plan_));
}

CufftPlans::Handle::~Handle() {
  cufftDestroy(plan_);
}

CufftPlans::CufftPlans(Index3 grid, const Stream& stream) {
  const std::size_t workBytes =
      std::max({makePlan(forward_.get(), grid, CUFFT_R2C, stream.get()),
                makePlan(inverse_.get(), grid, CUFFT_C2R, stream.get()), std::size_t{1}});
  workArea_ = stream.allocate(static_cast<std::int64_t>(workBytes));
  checkCufft(cufftSetWorkArea(forward_.get(), workArea_.get()));
  checkCufft(cufftSetWorkArea(inverse_.get(), workArea_.get()));
}

void CufftPlans::forward(float* voxels, float2* spectrum) const {
  checkCufft(cufftExecR2C(forward_.get(), voxels, spectrum));
}

void CufftPlans::inverse(float2* spectrum, float* voxels) const {
  checkCufft(cufftExecC2R(inverse_.get(), spectrum, voxels));
}

}  // namespace limpid::gpu
