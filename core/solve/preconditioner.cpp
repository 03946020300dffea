#include "core/solve/preconditioner.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "core/base/mapped.h"
#include "core/image/blocks.h"
#include "core/psf/light.h"

namespace limpid {
namespace {

using Profiles = Triple<std::vector<double>>;

Index3 cellsOf(Index3 data) {
  return dividedUp(data, {formulas::kCellSide, formulas::kCellSide, formulas::kCellSide});
}

/// |OTF| on the profile's axis, at a frequency in radians for each voxel.
double transferOf(const std::vector<double>& profile, double frequency) {
  const std::complex<double> turn = std::polar(1.0, frequency);
  std::complex<double> sum;
  for (const double light : profile) {
    sum = sum * turn + light;
  }
  return std::abs(sum) / std::reduce(profile.begin(), profile.end());
}

double gainFor(const Profiles& profiles, Index3 data) {
  constexpr double kMostGain = 16;
  // Sparse objects respond to a step with the gain times the OTF, and real stacks swing from 2 on.
  // Smooth ones respond with the gain times its square, and momentum needs that near 1.
  constexpr double kMostOfSparse = 1.5;
  constexpr double kMostOfSmooth = 1.05;
  constexpr int kFrequencies = 96;
  if (!(std::reduce(profiles.x.begin(), profiles.x.end()) > 0)) {
    return 1;
  }
  double gain = kMostGain;
  for (const int axis : kAxes) {
    for (int step = 1; step <= kFrequencies && data[axis] > 1; ++step) {
      const double frequency = std::numbers::pi * step / kFrequencies;
      const double detail =
          1 - std::exp(-formulas::SmoothCells::kVariance * frequency * frequency / 2);
      const double transfer = transferOf(profiles[axis], frequency);
      const double most = std::min(kMostOfSparse, kMostOfSmooth / transfer) / transfer;
      gain = std::min(gain, 1 + (most - 1) / detail);
    }
  }
  return std::max(gain, 1.0);
}

Profiles profilesInPlane(const Blur& blur, const std::vector<Profiles>& ofTerms,
                         std::int64_t plane) {
  Profiles sum;
  for (const int axis : kAxes) {
    sum[axis].resize(ofTerms.front()[axis].size());
    for (std::size_t term = 0; term < ofTerms.size(); ++term) {
      std::ranges::transform(sum[axis], ofTerms[term][axis], sum[axis].begin(),
                             [weight = blur.weightAt(term, plane)](double total, double light) {
                               return total + weight * light;
                             });
    }
  }
  return sum;
}

}  // namespace

double mostDetailGain(const Blur& blur, Index3 data) {
  // A step is divided by the light that is measured, so only that part of the PSF counts.
  const Index3 extent = blur.kernel.extent();
  const Box seen = boxAround(middleOf(extent), dividedUp(data, {2, 2, 2}), extent);
  const std::vector<Profiles> profiles = mapped(
      blur.kernels(), [&](const Volume& kernel) { return lightProfiles(crop(kernel, seen)); });
  if (!blur.followsDepth()) {
    return gainFor(profiles.front(), data);
  }
  const std::int64_t last = std::ssize(blur.weights.front()) - 1;
  return std::ranges::min(mapped(std::array{std::int64_t{0}, last / 2, last}, [&](std::int64_t z) {
    return gainFor(profilesInPlane(blur, profiles, blur.firstPlane + z), data);
  }));
}

double GainSchedule::ofDetail(int iteration) const {
  return std::pow(most, std::clamp(2.0 * (length - iteration) / length, 0.0, 1.0));
}

double GainSchedule::ofPenalty(int iteration) const {
  constexpr double kCatchingUp = 0.45;  // Any later, and noise leaves pinholes in dim areas.
  return std::pow(ofDetail(iteration), std::min(iteration / (kCatchingUp * length), 1.0));
}

double GainSchedule::mostFactor(int iteration) const {
  return ofDetail(iteration) > 1 ? 1 + 20 / std::pow(iteration + 1, 1.5) : 0;
}

LocalRatio::LocalRatio(Convolver& convolver, Index3 data)
    : convolver_(&convolver),
      cells_(toInt3(cellsOf(data))),
      buffers_{convolver.allocate(bytes(data) / 2), convolver.allocate(bytes(data) / 2)} {}

std::int64_t LocalRatio::bytes(Index3 data) {
  return 2 * voxelCount(cellsOf(data)) * std::int64_t{sizeof(formulas::Cell)};
}

formulas::LocalMean LocalRatio::meanOf(const formulas::Ratio& ratio) {
  auto* from = buffers_[0].get<formulas::Cell>();
  auto* to = buffers_[1].get<formulas::Cell>();
  convolver_->runOnCells(formulas::SumRatios{cells_, ratio, from});
  for (const int axis : kAxes) {
    convolver_->runOnCells(formulas::SmoothCells{cells_, from, to, axis, axis == 2});
    std::swap(from, to);
  }
  return {cells_, from};
}

}  // namespace limpid
