#include "core/diagnostics/iteration_timing.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/timing.h"
#include "core/solve/richardson_lucy.h"

namespace limpid {

Volume randomStack(Index3 extent) {
  Volume stack(extent, SampleType::UInt16);
  const std::int64_t plane = extent.x * extent.y;
  parallelFor(extent.z, [&](std::int64_t z) {
    std::minstd_rand random(z + 1);
    std::ranges::generate(stack.voxels<std::uint16_t>().subspan(z * plane, plane),
                          [&] { return 100 + random() % 1000; });
  });
  return stack;
}

IterationTiming timeIteration(const Backend& backend, Plan plan, const TimedSolve& solve,
                              const Volume& stack, std::span<const Volume> kernels,
                              const std::stop_token& stop) {
  const std::int64_t freeBefore = backend.freeBytes();
  plan.kernels = solve.kernels;
  RichardsonLucy solver(backend, plan, kernels.first(solve.kernels));
  if (solve.kernels > 1) {
    solver.setWeights([](std::size_t k, std::int64_t z) {
      return static_cast<float>(1 + std::sin(static_cast<double>(k * z) / 40)) / 3;
    });
  }
  Levels levels = plainLevels(stack, 100);
  if (solve.masked) {
    levels.defects = {.extent = stack.extent(), .hotPixels = {0}};
    levels.ceiling = 1099;
    levels.masked = true;
    solver.setData(measuredCounts(stack, {}, levels, Gaps::Inferred));
  } else {
    solver.setData(stack);
  }
  solver.setGains({.most = 1.5});
  solver.restart(solve.settings, levels, {});
  const double milliseconds = medianMilliseconds([&] {
    throwIfCancelled(stop);
    solver.iterate();
  });
  // The host's free memory moves with other programs, so there the plan's figure stands in.
  const std::int64_t bytes =
      backend.id() == "cpu"
          ? peakBytes(backend, plan, solve.settings,
                      solve.masked ? SampleType::Float32 : stack.type(), solve.masked)
          : freeBefore - backend.freeBytes();
  return {{solve.name, milliseconds},
          plan.transform,
          static_cast<double>(bytes) / static_cast<double>(voxelCount(plan.transform.grid))};
}

}  // namespace limpid
