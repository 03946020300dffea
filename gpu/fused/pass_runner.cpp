#include "gpu/fused/pass_runner.h"

#include "gpu/fused/sizes.h"

namespace limpid::fused {
namespace {

using Mode = RowJob::Mode;

/// Puts `step` into the job if the row kernel has it built in.
bool fuse(const VoxelStep& step, RowJob& job) {
  const auto take = [&]<class Known>(Known& slot, Mode mode) {
    const Known* known = std::get_if<Known>(&step);
    if (known != nullptr) {
      slot = *known;
      job.mode = mode;
    }
    return known != nullptr;
  };
  return take(job.ratio, Mode::Ratio) || take(job.update, Mode::Update) ||
         take(job.store, Mode::Store);
}

}  // namespace

PassRunner::PassRunner(Convolver& memory, Launcher& launcher, Index3 grid,
                       std::span<const Volume> kernels, Index3 centre)
    : memory_(memory),
      launcher_(launcher),
      grid_(toInt3(grid)),
      kernels_(static_cast<int>(kernels.size())),
      kernelPlanes_(static_cast<int>(kernels[0].extent().z)),
      kernelCentre_(static_cast<int>(centre.z)),
      spectrum_(memory.allocate(voxelCount(grid) * 4)) {
  for (const int axis : kAxes) {
    const Volume table = twiddleTable(grid, axis);
    twiddles_[axis] = memory.upload(table, table.extent().x);
  }
  setKernels(kernels, centre);
}

void PassRunner::setKernels(std::span<const Volume> kernels, Index3 centre) {
  kernel_ = {};
  kernel_ = transformPlanes(kernels, centre);
}

void PassRunner::setBackProjector(const Volume& kernel, Index3 centre) {
  backKernel_ = transformPlanes({&kernel, 1}, centre);
}

Buffer PassRunner::transformPlanes(std::span<const Volume> kernels, Index3 centre) {
  const Index3 grid{grid_.x, grid_.y, grid_.z};
  const std::int64_t samples = grid.x / 2 * grid.y * kernelPlanes_;
  Buffer planes = memory_.allocate(std::ssize(kernels) * samples * 8);
  for (auto* next = planes.get<Complex>(); const Volume& kernel : kernels) {
    const Buffer taps = memory_.upload(kernel, kernel.extent().x);
    const formulas::PlaceKernel place{.grid = grid_,
                                      .kernel = taps.get(),
                                      .extent = toInt3(kernel.extent()),
                                      .centre = toInt3({centre.x, centre.y, 0}),
                                      .gain = 2 / static_cast<float>(voxelCount(grid)),
                                      .gainOfWrappedX = -1};
    runOnPlanes({.step = place, .rows = {grid_.y, kernelPlanes_}}, next);
    next += samples;
  }
  return planes;
}

std::int64_t PassRunner::bytes(Index3 grid, Index3 kernelExtent, int kernels) {
  return grid.x * grid.y * (grid.z + kernels * kernelExtent.z) * 4;
}

Lines PassRunner::lines(int axis, Complex* spectrum) const {
  return {spectrum, twiddles_[axis].get<Complex>(), grid_};
}

void PassRunner::run(const Pass& pass) {
  if (pass.input != Pass::Input::None) {
    const bool sharpens = pass.input == Pass::Input::Sharpened;
    launcher_.launch(DepthJob{.lines = lines(2, spectrum_.get<Complex>()),
                              .planesIn = filledPlanes_,
                              .planesOut = pass.rows.z,
                              .kernel = (sharpens ? backKernel_ : kernel_).get<Complex>(),
                              .kernelPlanes = kernelPlanes_,
                              .kernelCentre = kernelCentre_,
                              .adjoint = pass.input != Pass::Input::Blurred,
                              .kernels = sharpens ? 1 : kernels_,
                              .weights = pass.weights});
  }
  runOnPlanes(pass, spectrum_.get<Complex>());
  filledPlanes_ = pass.rows.z;
}

void PassRunner::runOnPlanes(const Pass& pass, Complex* spectrum) {
  const bool hasInput = pass.input != Pass::Input::None;
  if (hasInput) {
    launcher_.launch(ColumnJob{lines(1, spectrum), pass.rows, true});
  }
  RowJob job{lines(0, spectrum), pass.rows, hasInput, pass.feedsNextPass};
  if (fuse(pass.step, job)) {
    job.sums = pass.sums;
    launcher_.launch(job);
  } else {
    auto* voxels = reinterpret_cast<float*>(spectrum);
    if (hasInput) {
      launcher_.launch(
          RowJob{job.lines, job.rows, true, false, Mode::Store, {}, {}, {grid_, voxels}});
    }
    launcher_.launchStep(pass, voxels);
    if (pass.feedsNextPass) {
      launcher_.launch(RowJob{job.lines, job.rows, false, true, Mode::FromVoxels});
    }
  }
  if (pass.feedsNextPass) {
    launcher_.launch(ColumnJob{lines(1, spectrum), pass.rows, false});
  }
}

}  // namespace limpid::fused
