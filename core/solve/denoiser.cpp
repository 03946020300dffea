#include "core/solve/denoiser.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/solve/make_penalty.h"

namespace limpid {
namespace {

constexpr Index3 kOneVoxel{1, 1, 1};

Plan planFor(const Backend& backend, Index3 extent, Boundary boundary) {
  return makePlan(backend, extent, kOneVoxel, boundary);
}

/// A convolver is what runs steps on a device. This one never convolves.
std::unique_ptr<Convolver> makeDevice(const Backend& backend, const Plan& plan) {
  Volume point(kOneVoxel);
  point[{}] = 1;
  return backend.makeConvolver(plan.transform, {&point, 1}, {});
}

/// The step is normalised, so only the ratios of the weights matter.
std::vector<Regulariser> relativeTerms(const SolverSettings& settings) {
  if (!isRegularised(settings)) {
    return {{.weight = 1}};
  }
  std::vector<Regulariser> terms = settings.regularisers;
  const double heaviest = std::ranges::max(terms, {}, &Regulariser::weight).weight;
  for (Regulariser& term : terms) {
    term.weight /= heaviest;
  }
  return terms;
}

/// Near the voxels, so that an offset costs no precision. Counts that are not negative stay so.
double floorOf(const Levels& levels) {
  const double below = levels.lowest - 4 * levels.scale;
  return levels.lowest >= 0 ? std::max(below, 0.0) : below;
}

Volume layOnGrid(const Volume& data, Index3 grid, double floor, double scale) {
  Volume laid(grid);
  const Index3 extent = data.extent();
  data.visit([&](auto voxels) {
    parallelFor(grid.z, [&](std::int64_t z) {
      std::fill_n(&laid[{0, 0, z}], grid.x * grid.y, formulas::kUnseen);
      for (std::int64_t y = 0; y < extent.y && z < extent.z; ++y) {
        std::ranges::transform(
            voxels.subspan(linearIndex({0, y, z}, extent), extent.x), &laid[{0, y, z}],
            [&](auto value) {
              return isFiniteSample(value)
                         ? static_cast<float>(std::max(value - floor, 0.0) / scale)
                         : formulas::kUnseen;
            });
      }
    });
  });
  return laid;
}

/// The L2 norm of the noise, from second differences along the first axis that has room for them.
/// Their mean size is less swayed by a few bright spots than their squares are.
double noiseLength(const Volume& laid, Index3 extent) {
  const int axis = extent.x > 2 ? 0 : extent.y > 2 ? 1 : 2;
  const Int3 step = stepAlong(axis);
  const Index3 along{step.x, step.y, step.z};
  const Index3 starts = extent - along - along;
  const std::int64_t stride = linearIndex(along, laid.extent());
  const float* voxels = laid.voxels().data();
  std::vector<Fraction<double>> sizes(std::max<std::int64_t>(starts.z, 0));
  parallelFor(std::ssize(sizes), [&](std::int64_t z) {
    Fraction<double> size;
    forEachIndex({starts.x, starts.y, 1}, [&](Index3 at) {
      const float* run = voxels + linearIndex({at.x, at.y, z}, laid.extent());
      if (std::min({run[0], run[stride], run[2 * stride]}) >= 0) {
        size += Fraction<double>{std::abs(run[0] - 2.0 * run[stride] + run[2 * stride]), 1};
      }
    });
    sizes[z] = size;
  });
  Fraction<double> total;
  for (const Fraction<double>& size : sizes) {
    total += size;
  }
  const double meanSizeOfUnitNoise = std::sqrt(12 / std::numbers::pi);
  return total.numerator / std::sqrt(std::max(total.denominator, 1.0)) / meanSizeOfUnitNoise;
}

}  // namespace

Denoiser::Denoiser(const Backend& backend, const Volume& data, const SolverSettings& settings,
                   double step, const Levels& levels, const VoxelSize& voxelSize)
    : plan_(planFor(backend, data.extent(), settings.boundary)),
      levels_(levels),
      penalty_(makePenalty(relativeTerms(settings), voxelSize, plan_)),
      floor_(floorOf(levels)),
      device_(makeDevice(backend, plan_)) {
  const Index3 grid = plan_.transform.grid;
  const Volume laid = layOnGrid(data, grid, floor_, levels.scale);
  stepLength_ = step * noiseLength(laid, data.extent());
  estimate_ = device_->upload(laid, grid.x);
  gradient_ = device_->allocate(voxelCount(grid) * 4);
  sums_ = device_->allocate(sizeof(Fraction<double>));
}

std::int64_t Denoiser::peakBytes(const Backend& backend, Index3 extent, Boundary boundary) {
  const FftGrid transform = planFor(backend, extent, boundary).transform;
  return backend.convolverBytes(transform, kOneVoxel, 1) + 2 * voxelCount(transform.grid) * 4;
}

void Denoiser::iterate() {
  const Int3 grid = toInt3(plan_.transform.grid);
  const Rows rows{static_cast<int>(plan_.data.y), static_cast<int>(plan_.data.z)};
  device_->find({grid, rows, formulas::Probe::at(estimate_.get()), penalty_, gradient_.get()});
  auto* sums = sums_.get<Fraction<double>>();
  device_->run({.step = formulas::SumSquares{grid, gradient_.get()},
                .rows = rows,
                .feedsNextPass = false,
                .sums = sums});
  const double steepness = std::sqrt(device_->download(sums).numerator);
  if (!std::isfinite(steepness)) {
    throw Error("The voxels span too wide a range for 32-bit arithmetic.");
  }
  if (iteration_ == std::ssize(rates_)) {
    rates_.push_back(static_cast<float>(steepness > 0 ? stepLength_ / steepness : 0));
  }
  device_->run(
      {.step = formulas::Descend{grid, gradient_.get(), estimate_.get(), rates_[iteration_]},
       .rows = rows,
       .feedsNextPass = false});
  ++iteration_;
}

void Denoiser::download(Index3 origin, double offset, Volume& part) {
  device_->download(estimate_.get(), origin, {static_cast<float>(levels_.scale)}, part);
  for (float& value : part.voxels()) {
    value = value < 0 ? NAN : value + static_cast<float>(offset);
  }
}

void Denoiser::estimate(Index3 origin, Volume& part) {
  download(origin, floor_, part);
}

void Denoiser::blurredEstimate(Index3 origin, Volume& part) {
  download(origin, floor_ - levels_.background, part);
}

}  // namespace limpid
