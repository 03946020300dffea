#include "core/diagnostics/benchmark.h"

#include <algorithm>
#include <cmath>

#include "core/base/mapped.h"
#include "core/diagnostics/operations_benchmark.h"
#include "core/engine/region_run.h"
#include "core/psf/prepare.h"

namespace limpid {
namespace {

/// Off centre and broad, so that no symmetry or empty margin could flatter the solver.
Volume broadPsf(Index3 extent) {
  Volume psf(extent);
  forEachIndex(extent, [&](Index3 at) {
    double squaredDistance = 0;
    for (const int axis : kAxes) {
      squaredDistance += std::pow((at[axis] + 0.5) / extent[axis] - 0.45, 2);
    }
    psf[at] = std::exp(-10 * squaredDistance);
  });
  return normalisePsf(psf).kernel;
}

}  // namespace

BenchmarkResult runBenchmark(const Backend& backend, Index3 grid, bool withCameras,
                             std::stop_token stop) {
  constexpr Index3 kUsualPsf{41, 41, 31};
  BenchmarkResult result;
  for (const int axis : kAxes) {
    result.psf[axis] = std::clamp<std::int64_t>(grid[axis] / 2, 1, kUsualPsf[axis]);
    result.stack[axis] = std::max<std::int64_t>(grid[axis] - result.psf[axis], 1);
  }
  const std::vector<TimedSolve> variants{
      {"momentum", {}},
      {"preconditioned", {Acceleration::Preconditioned}},
      {"tv", {.regularisers = {{1, 1e-3}}}},
      {"pnorm", {.regularisers = {{0.8, 1e-3}}}},
      {"l1l2", {.regularisers = {{0.5, 1e-3, "l1l2"}}}},
      {"hessian", {.regularisers = {{1, 1e-3, "hessian"}}}},
      {"tv_hessian", {.regularisers = {{1, 1e-3}, {1, 1e-3, "hessian"}}}},
      {"masked", {}, true},
      {"depth3", {}, false, 3}};
  std::vector plans{makePlan(backend, result.stack, result.psf, Boundary::Open)};
  if (plans[0].transform.tuned) {
    plans.push_back(plans[0]);
    plans[1].transform = {.grid = grid};
  }
  for (Plan plan : plans) {
    plan.kernels = variants.back().kernels;
    requireRoom(backend,
                peakBytes(backend, plan, {.regularisers = {{1, 1}}}, SampleType::Float32, true),
                backend.freeBytes(), {});
  }

  const Volume stack = randomStack(result.stack);
  const std::vector<Volume> kernels =
      tabulated(variants.back().kernels, [&](auto) { return broadPsf(result.psf); });
  for (const Plan& plan : plans) {
    for (TimedSolve variant : variants) {
      variant.name += &plan == &plans[0] ? "" : "_cufft";
      result.iterations.push_back(timeIteration(backend, plan, variant, stack, kernels, stop));
    }
  }
  result.baselines = backend.timeBaselines(grid);
  result.operations = timeOperations({backend, stop}, randomStack(grid));
  if (withCameras) {
    result.cameras = timeCameraStacks(backend, stop);
  }
  return result;
}

}  // namespace limpid
