#include "core/solve/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/device/fft_sizes.h"
#include "core/device/formulas/data.h"
#include "core/solve/preconditioner.h"
#include "core/solve/sensitivity_table.h"

namespace limpid {

Index3 Plan::estimateOrigin() const {
  if (boundary == Boundary::Periodic) {
    return {};
  }
  return {(psf.x - 1) / 2, (psf.y - 1) / 2, (psf.z - 1) / 2};
}

Index3 Plan::estimateExtent() const {
  return boundary == Boundary::Periodic ? data : data + psf - Index3{1, 1, 1};
}

Index3 Plan::paddedData() const {
  return {roundUp(data.x, formulas::Data::kRowMultiple), data.y, data.z};
}

Plan makePlan(const Backend& backend, Index3 data, Index3 psf, Boundary boundary, Aim aim) {
  // Keeps positions within 32 bits, and any grid's byte count within 64.
  constexpr std::int64_t kLongestSide = 500'000;
  if (std::ranges::any_of(kAxes, [&](int axis) { return data[axis] + psf[axis] > kLongestSide; })) {
    throw Error(fmt::format("{} voxels with a PSF of {} is over the limit of {} on a side.",
                            formatExtent(data), formatExtent(psf), kLongestSide));
  }
  Plan plan{.data = data, .psf = psf, .boundary = boundary, .transform = {.grid = data}};
  if (boundary == Boundary::Open) {
    // One unseen layer more than the blur needs keeps opposite margins from being neighbours.
    Index3 smallest = plan.estimateExtent();
    for (const int axis : kAxes) {
      smallest[axis] += smallest[axis] > 1 ? 1 : 0;
    }
    const Index3 lean{fastFftLength(smallest.x, {}, 4), fastFftLength(smallest.y, {}),
                      fastFftLength(smallest.z, {})};
    plan.transform = aim == Aim::Speed ? backend.fastestFft(smallest) : FftGrid{lean};
  }
  return plan;
}

std::int64_t scratchFloats(const Plan& plan, const SolverSettings& settings) {
  return std::max(
      isRegularised(settings) ? 2 * voxelCount(plan.transform.grid) : 0,
      accelerationOf(settings) == Acceleration::Preconditioned ? voxelCount(plan.paddedData()) : 0);
}

std::int64_t peakBytes(const Backend& backend, const Plan& plan, const SolverSettings& settings,
                       SampleType dataType, bool masked) {
  const Acceleration acceleration = accelerationOf(settings);
  const bool sharpens = settings.backProjector != BackProjector::Adjoint;
  const int gridVolumes =
      2 + static_cast<int>(acceleration == Acceleration::Biggs) + static_cast<int>(masked);
  // Of a back projector, the fused kernels keep its own planes, and a library a whole spectrum.
  Index3 backProjector = plan.transform.grid;
  backProjector.z = !sharpens ? 0 : plan.transform.tuned ? plan.psf.z : backProjector.z;
  const Int3 table = sensitivityLayout(plan).extent;
  const std::int64_t floats = gridVolumes * voxelCount(plan.transform.grid) +
                              scratchFloats(plan, settings) + voxelCount(backProjector) +
                              (masked ? 0 : voxelCount({table.x, table.y, table.z}));
  return backend.convolverBytes(plan.transform, plan.psf, plan.kernels) + floats * 4 +
         (acceleration == Acceleration::Preconditioned ? LocalRatio::bytes(plan.data) : 0) +
         voxelCount(plan.paddedData()) * (dataType == SampleType::UInt16 ? 2 : 4);
}

}  // namespace limpid
