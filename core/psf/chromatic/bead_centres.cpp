#include "core/psf/chromatic/bead_centres.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/ops/geometry/affine.h"
#include "core/psf/light.h"
#include "core/psf/spots.h"

namespace limpid {
namespace {

/// The sigma of a typical spot along each axis, in voxels.
Vector3 typicalSigmas(const std::vector<Spot>& spots) {
  constexpr double kSigmasInFwhm = 2.355;
  Vector3 sigmas;
  for (const int axis : kAxes) {
    std::vector<double> widths;
    for (const Spot& spot : spots) {
      if (spot.widths[axis]) {
        widths.push_back(*spot.widths[axis]);
      }
    }
    sigmas[axis] = widths.empty() ? 2 : std::max(median(widths) / kSigmasInFwhm, 1.0);
  }
  return sigmas;
}

/// A Gaussian about `centre` that comes down to zero at `reach`, for the voxels of `box`.
std::vector<double> taperedWeights(const Box& box, int axis, double centre, double sigma,
                                   double reach) {
  const auto gaussian = [&](double offset) {
    return std::exp(-offset * offset / (2 * sigma * sigma));
  };
  std::vector<double> weights(box.extent[axis], 1);
  for (std::int64_t i = 0; i < box.extent[axis] && box.extent[axis] > 1; ++i) {
    weights[i] = std::max(gaussian(box.origin[axis] + i - centre) - gaussian(reach), 0.0);
  }
  return weights;
}

/// The weights are symmetric about `centre`, so neither background nor a face of the stack pulls.
std::optional<Vector3> weightedCentroid(const Volume& light, Vector3 centre, Vector3 sigmas) {
  constexpr double kLongestReach = 3;
  constexpr double kShortestReach = 1.5;
  Box box = wholeBox({1, 1, 1});
  Triple<std::vector<double>> weights;
  for (const int axis : kAxes) {
    const double last = light.extent()[axis] - 1.0;
    const double reach =
        std::min({kLongestReach * sigmas[axis], centre[axis] + 1, last + 1 - centre[axis]});
    if (last > 0) {
      if (reach < kShortestReach * sigmas[axis]) {
        return std::nullopt;
      }
      box.origin[axis] = std::llround(std::max(std::ceil(centre[axis] - reach), 0.0));
      box.extent[axis] =
          std::llround(std::min(std::floor(centre[axis] + reach), last)) + 1 - box.origin[axis];
    }
    weights[axis] = taperedWeights(box, axis, centre[axis], sigmas[axis], reach);
  }
  Vector3 moments;
  double total = 0;
  forEachVoxel(light, box, [&](Index3 at, float value) {
    const Index3 i = at - box.origin;
    const double weighted = value * weights.x[i.x] * weights.y[i.y] * weights.z[i.z];
    moments = moments + Vector3{weighted * at.x, weighted * at.y, weighted * at.z};
    total += weighted;
  });
  return total > 0 ? std::optional(Vector3{moments.x / total, moments.y / total, moments.z / total})
                   : std::nullopt;
}

std::optional<Vector3> centreOfSpot(const Volume& light, const Spot& spot, Vector3 sigmas) {
  constexpr int kMostRounds = 200;
  constexpr double kSettled = 2e-4;
  Vector3 centre = toVector(spot.at);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::optional<Vector3> next = weightedCentroid(light, centre, sigmas);
    const auto strays = [&](int axis) {
      return std::abs((*next)[axis] - spot.at[axis]) > 1 + sigmas[axis];
    };
    if (!next || std::ranges::any_of(kAxes, strays)) {
      break;
    }
    const Vector3 move = *next - std::exchange(centre, *next);
    if (std::hypot(move.x, move.y, move.z) < kSettled) {
      return centre;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Vector3> beadCentres(const Volume& field, const std::stop_token& stop) {
  const std::shared_ptr<const Backend> cpu = makeCpuBackend();
  std::vector<Note> unheard;
  const BeadLight beads = beadLightOf(field, unheard);
  const std::vector<Spot> spots = findSpots(Processor(*cpu, stop), beads.light, beads.noise);
  const Vector3 sigmas = typicalSigmas(spots);
  std::vector<std::optional<Vector3>> found(spots.size());
  parallelFor(std::ssize(spots), [&](std::int64_t index) {
    found[index] = centreOfSpot(beads.light, spots[index], sigmas);
  });
  std::vector<Vector3> centres;
  for (const std::optional<Vector3>& centre : found) {
    if (centre) {
      centres.push_back(*centre);
    }
  }
  return centres;
}

}  // namespace limpid
