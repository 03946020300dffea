#include "core/psf/chromatic/bead_pairs.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/base/mapped.h"
#include "core/psf/light.h"

namespace limpid {
namespace {

std::complex<double> lateralOf(Vector3 point) {
  return {point.x, point.y};
}

/// `beads` are sorted by x.
std::vector<Vector3> beadsNear(const std::vector<Vector3>& beads, Vector3 place, double reach) {
  std::vector<Vector3> near;
  std::copy_if(std::ranges::lower_bound(beads, place.x - reach, {}, &Vector3::x),
               std::ranges::upper_bound(beads, place.x + reach, {}, &Vector3::x),
               std::back_inserter(near),
               [&](Vector3 bead) { return std::abs(lateralOf(bead - place)) <= reach; });
  return near;
}

/// Only where there is no doubt which is the partner.
std::vector<BeadPair> pairsUnder(const ChannelOffset& offset, std::span<const Vector3> reference,
                                 const std::vector<Vector3>& moved, double reach) {
  const Affine map = offset.about({});
  std::vector<BeadPair> pairs;
  for (const Vector3 bead : reference) {
    if (const std::vector<Vector3> near = beadsNear(moved, map(bead), reach); near.size() == 1) {
      pairs.push_back({bead, near.front()});
    }
  }
  return pairs;
}

/// Two beads and two guesses at their partners make an offset. The right one pairs most others.
ChannelOffset roughOffset(const std::vector<Vector3>& reference, const std::vector<Vector3>& moved,
                          double reach, double furthest) {
  constexpr std::size_t kAnchors = 16;
  constexpr std::size_t kWitnesses = 64;
  constexpr double kMostScaling = 0.05;
  constexpr double kMostDegrees = 5;
  const auto witnesses = std::span(reference).first(std::min(reference.size(), kWitnesses));
  ChannelOffset best;
  std::size_t most = 0;
  for (const Vector3 one : witnesses.first(std::min(witnesses.size(), kAnchors))) {
    const auto distance = [&](Vector3 bead) { return std::abs(lateralOf(bead - one)); };
    // The furthest is a corner's for many anchors, and may be dirt.
    std::vector<Vector3> others(witnesses.begin(), witnesses.end());
    std::ranges::sort(others, {}, distance);
    const Vector3 other = others[others.size() * 3 / 4];
    for (const Vector3 first : beadsNear(moved, one, furthest)) {
      for (const Vector3 second :
           beadsNear(moved, other + first - one, reach + 2 * kMostScaling * distance(other))) {
        const ChannelOffset offset = fitOffset({{one, first}, {other, second}});
        if (std::abs(offset.magnification - 1) < kMostScaling &&
            std::abs(offset.rotation) < kMostDegrees) {
          if (const std::size_t count = pairsUnder(offset, witnesses, moved, reach).size();
              count > most) {
            most = count;
            best = offset;
          }
        }
      }
    }
  }
  return best;
}

/// Clumps, and beads whose light overlaps, lie differently in each channel.
void dropStrays(std::vector<BeadPair>& pairs, Vector3 voxelSize) {
  constexpr double kTimesTypical = 5;
  constexpr double kHarmlessVoxels = 0.1;
  const ChannelOffset offset = fitOffset(pairs);
  Vector3 typical;
  Vector3 most;
  for (const int axis : kAxes) {
    const auto residuals =
        mapped(pairs, [&](const BeadPair& pair) { return pair.residualOf(offset)[axis]; });
    typical[axis] = median(residuals);
    most[axis] = std::max(
        kTimesTypical *
            median(mapped(residuals, [&](double each) { return std::abs(each - typical[axis]); })),
        kHarmlessVoxels * voxelSize[axis]);
  }
  std::erase_if(pairs, [&](const BeadPair& pair) {
    const Vector3 away = pair.residualOf(offset) - typical;
    return std::ranges::any_of(kAxes, [&](int axis) { return std::abs(away[axis]) > most[axis]; });
  });
}

}  // namespace

ChannelOffset fitOffset(const std::vector<BeadPair>& pairs) {
  const auto count = static_cast<double>(pairs.size());
  std::complex<double> from;
  std::complex<double> to;
  double depth = 0;
  for (const auto& [reference, moved] : pairs) {
    from += lateralOf(reference) / count;
    to += lateralOf(moved) / count;
    depth += (moved.z - reference.z) / count;
  }
  // Magnifying and turning the plane is multiplying by one complex number.
  std::complex<double> covariance;
  double variance = 0;
  for (const auto& [reference, moved] : pairs) {
    covariance += (lateralOf(moved) - to) * std::conj(lateralOf(reference) - from);
    variance += std::norm(lateralOf(reference) - from);
  }
  const std::complex<double> factor = variance > 0 ? covariance / variance : 1;
  const std::complex<double> shift = to - factor * from;
  return {{shift.real(), shift.imag(), depth},
          std::abs(factor),
          std::arg(factor) * 180 / std::numbers::pi};
}

std::vector<BeadPair> pairBeads(const std::vector<Vector3>& reference, std::vector<Vector3> moved,
                                Vector3 voxelSize, double field) {
  constexpr double kReachInVoxels = 2;
  constexpr double kLeastSearchInVoxels = 30;
  std::ranges::sort(moved, {}, &Vector3::x);
  const double reach = kReachInVoxels * voxelSize.x;
  ChannelOffset offset = roughOffset(reference, moved, reach,
                                     std::max(field / 10, kLeastSearchInVoxels * voxelSize.x));
  std::vector<BeadPair> pairs;
  for (int round = 0; round < 3; ++round) {
    pairs = pairsUnder(offset, reference, moved, reach);
    for (int pass = 0; pass < 3 && pairs.size() > 2; ++pass) {
      dropStrays(pairs, voxelSize);
    }
    if (pairs.size() < 2) {
      break;
    }
    offset = fitOffset(pairs);
  }
  return pairs;
}

}  // namespace limpid
