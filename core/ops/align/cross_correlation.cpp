#include "core/ops/align/cross_correlation.h"

#include <algorithm>
#include <numeric>

#include "core/device/convolver.h"

namespace limpid {
namespace {

void add(Volume& volume, double value) {
  for (float& voxel : volume.voxels()) {
    voxel += static_cast<float>(value);
  }
}

}  // namespace

// A convolver takes no negative signal, so the moving image is lifted, and the lift's share is
// taken off the sums. That share is the same at every lag only on the library's periodic transform.
Volume crossCorrelate(const Backend& backend, const Volume& reference, const Volume& moving,
                      Index3 reach) {
  const Index3 lags = reach + reach + Index3{1, 1, 1};
  Index3 smallest = reference.extent() + reach;
  for (const int axis : kAxes) {
    smallest[axis] = std::max(smallest[axis], lags[axis]);
  }
  const FftGrid transform{backend.fastestFft(smallest).grid};
  const double lift = -std::ranges::min(moving.voxels());
  Volume lifted(transform.grid);
  std::ranges::fill(lifted.voxels(), 0.0F);
  paste(moving, lifted, reach);
  add(lifted, lift);

  const Int3 grid = toInt3(transform.grid);
  const Rows rows{grid.y, grid.z};
  const auto convolver = backend.makeConvolver(transform, {&reference, 1}, {});
  const Buffer voxels = convolver->upload(lifted, grid.x);
  convolver->run({.step = formulas::Load{grid, formulas::Probe::at(voxels.get())}, .rows = rows});
  convolver->run({.input = Pass::Input::BackProjected,
                  .step = formulas::Store{grid, voxels.get()},
                  .rows = rows,
                  .feedsNextPass = false});
  Volume sums(lags);
  convolver->download(voxels.get(), {}, {}, sums);
  add(sums, -lift * std::accumulate(reference.voxels().begin(), reference.voxels().end(), 0.0));
  return sums;
}

}  // namespace limpid
