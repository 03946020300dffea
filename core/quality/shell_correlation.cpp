#include "core/quality/shell_correlation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/quality/spectrum.h"
#include "core/quality/statistics.h"

namespace limpid {
namespace {

constexpr std::int64_t kShortestAxis = 8;

std::vector<double> taper(std::int64_t length) {
  std::vector<double> weights(length, 1);
  for (std::int64_t i = 0; length >= kShortestAxis && i < length; ++i) {
    const double inwards = (static_cast<double>(std::min(i, length - 1 - i)) + 0.5) / length;
    weights[i] = std::pow(std::sin(std::numbers::pi * std::min(2 * inwards, 0.5)), 2);
  }
  return weights;
}

/// Faces that ended abruptly would be a detail on which both halves agree.
Volume tapered(const Volume& volume) {
  const Index3 extent = volume.extent();
  const Triple<std::vector<double>> weights{taper(extent.x), taper(extent.y), taper(extent.z)};
  const double mean = finiteMean(volume.voxels());
  Volume faded(extent);
  forEachIndex(extent, [&](Index3 at) {
    const double value = std::isfinite(volume[at]) ? volume[at] - mean : 0;
    faded[at] = static_cast<float>(value * weights.x[at.x] * weights.y[at.y] * weights.z[at.z]);
  });
  return faded;
}

/// Sums over shells out to the highest frequency that one axis holds.
class Shells {
 public:
  Shells(std::int64_t length, double side)
      : sums_(length < kShortestAxis ? 0 : std::min<std::int64_t>(length / 2, 32) + 1),
        width_(0.5 / side / (static_cast<double>(sums_.size()) - 1)) {}

  void add(double frequency, std::complex<double> a, std::complex<double> b) {
    if (const auto shell = std::llround(frequency / width_);
        shell > 0 && shell < std::ssize(sums_)) {
      sums_[shell].product += (a * std::conj(b)).real();
      sums_[shell].first += std::norm(a);
      sums_[shell].second += std::norm(b);
    }
  }

  ShellCurve curve() const {
    ShellCurve curve;
    for (std::size_t shell = 1; shell < sums_.size(); ++shell) {
      if (const double power = std::sqrt(sums_[shell].first * sums_[shell].second); power > 0) {
        curve.shells.push_back({shell * width_, sums_[shell].product / power});
      }
    }
    return curve;
  }

 private:
  struct Sums {
    double product = 0;
    double first = 0;
    double second = 0;
  };

  std::vector<Sums> sums_;
  double width_;
};

}  // namespace

std::optional<double> ShellCurve::resolution() const {
  Shell last{0, 1};
  for (const Shell& shell : shells) {
    if (shell.correlation < kResolvedCorrelation) {
      const double part =
          (last.correlation - kResolvedCorrelation) / (last.correlation - shell.correlation);
      return 1 / std::lerp(last.frequency, shell.frequency, part);
    }
    last = shell;
  }
  return std::nullopt;
}

ShellCorrelation correlateShells(const Volume& a, const Volume& b, Vector3 voxelSides) {
  const Index3 extent = a.extent();
  const auto first = spectrumOf(tapered(a));
  const auto second = spectrumOf(tapered(b));
  Shells lateral(std::min(extent.x, extent.y), std::max(voxelSides.x, voxelSides.y));
  Shells axial(extent.z, voxelSides.z);
  forEachIndex(extent, [&](Index3 at) {
    Vector3 frequency;
    for (const int axis : kAxes) {
      frequency[axis] = static_cast<double>(std::min(at[axis], extent[axis] - at[axis])) /
                        (static_cast<double>(extent[axis]) * voxelSides[axis]);
    }
    const double radius = std::hypot(frequency.x, frequency.y, frequency.z);
    const std::int64_t i = linearIndex(at, extent);
    if (frequency.z <= radius / 2) {
      lateral.add(radius, first[i], second[i]);
    } else if (frequency.z >= radius * std::numbers::sqrt3 / 2) {
      axial.add(radius, first[i], second[i]);
    }
  });
  return {lateral.curve(), axial.curve()};
}

}  // namespace limpid
