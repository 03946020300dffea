#include "core/solve/preconditioner.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "core/image/blocks.h"
#include "core/psf/light.h"

namespace limpid {
namespace {

double knob(const char* n, double d) {
  const char* v = getenv(n);
  return v ? atof(v) : d;
}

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

}  // namespace

double mostDetailGain(const Volume& psf, Index3 data) {
  const double kMostGain = knob("KG", 16);
  const double kMostResponse = knob("KC", 1.5);  // Of the gain times the OTF.
  constexpr int kFrequencies = 96;
  // A step is divided by the light that is measured, so only that part of the PSF counts.
  const Box seen = boxAround(middleOf(psf.extent()), dividedUp(data, {2, 2, 2}), psf.extent());
  if (!(lightIn(psf, seen) > lightIn(psf, wholeBox(psf.extent())) / 100)) {
    return 1;
  }
  const Triple<std::vector<double>> profiles = lightProfiles(crop(psf, seen));
  double gain = kMostGain;
  for (const int axis : kAxes) {
    for (int step = 1; step <= kFrequencies && data[axis] > 1; ++step) {
      const double frequency = std::numbers::pi * step / kFrequencies;
      const double detail =
          1 - std::exp(-formulas::SmoothCells::kVariance * frequency * frequency / 2);
      gain =
          std::min(gain, 1 + (kMostResponse / transferOf(profiles[axis], frequency) - 1) / detail);
    }
  }
  return std::max(gain, 1.0);
}

double mostDetailGain(const Blur& blur, Index3 data) {
  double gain = mostDetailGain(blur.kernel, data);
  if (blur.followsDepth()) {
    for (const std::int64_t plane : {std::int64_t{0}, std::ssize(blur.weights.front()) - 1}) {
      gain = std::min(gain, mostDetailGain(blur.kernelAt(blur.firstPlane + plane), data));
    }
  }
  return gain;
}

double detailGainAt(int iteration, double most) {
  const double kLastInFull = knob("K1", 50);
  const double kFirstPlain = knob("K2", 100);
  return std::pow(most,
                  std::clamp((kFirstPlain - iteration) / (kFirstPlain - kLastInFull), 0.0, 1.0));
}

double mostFactorAt(int iteration) {
  return 1 + 20 / std::pow(iteration + 1, 1.5);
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
