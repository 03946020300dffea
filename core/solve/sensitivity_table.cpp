#include "core/solve/sensitivity_table.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"

namespace limpid {
namespace {

/// Replaces each line along `axis` by its sums over the taps that reach the data from each entry.
template <class From, class To>
void sumTapsThatReachData(const From* from, Index3 extent, To* to, int axis, std::int64_t data,
                          const Sensitivity& layout) {
  const std::int64_t taps = extent[axis];
  const std::int64_t entries = layout.extent[axis];
  const std::int64_t stride = axis == 0 ? 1 : axis == 1 ? extent.x : extent.x * extent.y;
  parallelFor(voxelCount(extent) / (taps * stride), [&](std::int64_t block) {
    std::vector<double> before((taps + 1) * stride);
    for (std::int64_t i = 0; i < taps * stride; ++i) {
      before[i + stride] = before[i] + from[block * taps * stride + i];
    }
    for (std::int64_t entry = 0; entry < entries; ++entry) {
      const std::int64_t position = entry < taps ? entry : entry + layout.repeats[axis];
      const std::int64_t first = std::clamp<std::int64_t>(taps - 1 - position, 0, taps);
      const std::int64_t end = std::clamp<std::int64_t>(taps - 1 - position + data, 0, taps);
      for (std::int64_t i = 0; i < stride; ++i) {
        to[(block * entries + entry) * stride + i] =
            static_cast<To>(before[end * stride + i] - before[first * stride + i]);
      }
    }
  });
}

}  // namespace

Sensitivity sensitivityLayout(const Plan& plan) {
  Sensitivity layout{.extent = {1, 1, 1}};
  if (plan.boundary == Boundary::Open) {
    for (const int axis : kAxes) {
      layout.interior[axis] = plan.psf[axis] - 1;
      layout.repeats[axis] = std::max<std::int64_t>(plan.data[axis] - plan.psf[axis], 0);
      layout.extent[axis] = plan.data[axis] + plan.psf[axis] - layout.repeats[axis];
    }
  }
  return layout;
}

Volume sensitivityTable(const Plan& plan, const Volume& psf) {
  const Sensitivity layout = sensitivityLayout(plan);
  Volume table({layout.extent.x, layout.extent.y, layout.extent.z});
  if (plan.boundary == Boundary::Periodic) {
    table[{}] = 1;
    return table;
  }
  const Index3 afterX{layout.extent.x, plan.psf.y, plan.psf.z};
  const Index3 afterY{layout.extent.x, layout.extent.y, plan.psf.z};
  std::vector<double> alongX(voxelCount(afterX));
  std::vector<double> alongY(voxelCount(afterY));
  sumTapsThatReachData(psf.voxels().data(), plan.psf, alongX.data(), 0, plan.data.x, layout);
  sumTapsThatReachData(alongX.data(), afterX, alongY.data(), 1, plan.data.y, layout);
  sumTapsThatReachData(alongY.data(), afterY, table.voxels().data(), 2, plan.data.z, layout);
  return table;
}

}  // namespace limpid
