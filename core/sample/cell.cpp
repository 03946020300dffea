#include "core/sample/cell.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace limpid {
namespace {

// Positions and lengths are in micrometres, measured from the central voxel.
constexpr Index3 kExtent{192, 192, 48};
constexpr Vector3 kVoxel{0.08, 0.08, 0.2};
constexpr Vector3 kLineWidth{0.06, 0.06, 0.13};
constexpr Vector3 kCellRadii{7.0, 6.8, 3.8};
constexpr Vector3 kNucleus{-0.9, 0.6, 0};
constexpr Vector3 kNucleusRadii{2.9, 2.3, 2.0};
constexpr double kTurn = 2 * std::numbers::pi;

double length(Vector3 v) {
  return std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
}

Vector3 times(Vector3 v, double factor) {
  return {v.x * factor, v.y * factor, v.z * factor};
}

Vector3 inUnitsOf(Vector3 v, Vector3 units) {
  return {v.x / units.x, v.y / units.y, v.z / units.z};
}

double gaussian(double sigmas) {
  return std::abs(sigmas) < 4 ? std::exp(-sigmas * sigmas / 2) : 0;
}

bool inCytoplasm(Vector3 at, double margin) {
  return length(inUnitsOf(at, kCellRadii)) < 1 &&
         length(inUnitsOf(at - kNucleus, kNucleusRadii + Vector3{margin, margin, margin})) > 1;
}

class CellPainter {
 public:
  Volume paint() && {
    std::ranges::fill(cell_.voxels(), 0.0F);
    nucleus();
    for (int i = 0; i < 44; ++i) {
      const double elevation = i % 2 == 0 ? 0 : uniform(-1.1, 1.1);
      filament(kTurn * (i + uniform(0, 0.7)) / 44, elevation);
    }
    for (int i = 0; i < 32; ++i) {
      const double radius = uniform(0.36, 0.62);
      membrane(placeInCytoplasm(i, radius + 0.2), {radius, radius, radius * 1.3}, 900);
    }
    for (int i = 0; i < 36; ++i) {
      pairOfSpots(placeInCytoplasm(i, 0.45));
    }
    return std::move(cell_);
  }

 private:
  // The standard distributions differ between libraries; the engine does not.
  double uniform(double low, double high) { return low + (high - low) * random_() / 0x1p32; }

  /// Adds `photonsAt(offset from the centre)` to the voxels within `reach` of it.
  template <class Shape>
  void add(Vector3 centre, Vector3 reach, const Shape& photonsAt) {
    Box box;
    for (const int axis : kAxes) {
      box.origin[axis] = kExtent[axis] / 2 + std::lround((centre - reach)[axis] / kVoxel[axis]);
      box.extent[axis] = std::lround(2 * reach[axis] / kVoxel[axis]) + 1;
    }
    box = intersection(box, wholeBox(kExtent));
    const std::span<float> voxels = cell_.voxels();
    forEachIndex(box.extent, [&](Index3 step) {
      const Index3 at = box.origin + step;
      const Index3 fromMiddle = at - Index3{kExtent.x / 2, kExtent.y / 2, kExtent.z / 2};
      const Vector3 place{fromMiddle.x * kVoxel.x, fromMiddle.y * kVoxel.y,
                          fromMiddle.z * kVoxel.z};
      voxels[linearIndex(at, kExtent)] += photonsAt(place - centre);
    });
  }

  void spot(Vector3 centre, double photons) {
    add(centre, times(kLineWidth, 3),
        [&](Vector3 offset) { return photons * gaussian(length(inUnitsOf(offset, kLineWidth))); });
  }

  void membrane(Vector3 centre, Vector3 radii, double photons) {
    add(centre, radii + times(kLineWidth, 3), [&](Vector3 offset) {
      const double radius = length(inUnitsOf(offset, radii));
      const double lineWidths = length(inUnitsOf(offset, kLineWidth));
      return radius > 0 ? photons * gaussian(lineWidths * (1 - 1 / radius)) : 0;
    });
  }

  void nucleus() {
    membrane(kNucleus, kNucleusRadii, 1100);
    for (const Vector3 centre : {Vector3{-1.8, 0.1, 0.2}, Vector3{0.1, 1.2, -0.2}}) {
      add(centre, {0.9, 0.9, 0.9},
          [](Vector3 offset) { return 450 * gaussian(std::pow(length(offset) / 0.55, 5)); });
    }
    for (int i = 0; i < 260; ++i) {
      const Vector3 offset{uniform(-3, 3), uniform(-3, 3), uniform(-2, 2)};
      if (length(inUnitsOf(offset, kNucleusRadii)) < 0.87) {
        spot(kNucleus + offset, uniform(1200, 3000));
      }
    }
  }

  /// Curls outwards from the nucleus until it leaves the cell.
  void filament(double bearing, double elevation) {
    constexpr double kStep = 0.05;
    Vector3 at = kNucleus + Vector3{1.1 * kNucleusRadii.x * std::cos(bearing) * std::cos(elevation),
                                    1.1 * kNucleusRadii.y * std::sin(bearing) * std::cos(elevation),
                                    1.1 * kNucleusRadii.z * std::sin(elevation)};
    const double lean = uniform(0.3, 0.9);
    const double phase = uniform(0, kTurn);
    const double photons = uniform(500, 800);
    for (int step = 0; inCytoplasm(at, 0); ++step) {
      spot(at, photons);
      const double heading = bearing + lean + 0.4 * std::sin(phase + step * kStep * 1.3);
      at = at + times({std::cos(heading), std::sin(heading), 0.3 * elevation}, kStep);
    }
  }

  /// Successive objects take turns to lie in the central XY, XZ and YZ slices, and keep apart.
  Vector3 placeInCytoplasm(int object, double margin) {
    constexpr std::array kFlatAxes{2, 1, 2, 0, 2};
    Vector3 at;
    do {
      for (const int axis : kAxes) {
        at[axis] = uniform(-kCellRadii[axis], kCellRadii[axis]);
      }
      at[kFlatAxes.at(object % kFlatAxes.size())] = 0;
    } while (!inCytoplasm(at, margin) || std::ranges::any_of(taken_, [&](const auto& other) {
      return length(at - other.first) < margin + other.second;
    }));
    taken_.emplace_back(at, margin);
    return at;
  }

  /// Too close to tell apart before deconvolution.
  void pairOfSpots(Vector3 centre) {
    const double angle = uniform(0, kTurn);
    const Vector3 half = times({std::cos(angle), std::sin(angle), 0}, 0.2);
    spot(centre + half, 7000);
    spot(centre - half, 7000);
  }

  Volume cell_{kExtent, SampleType::Float32, {kVoxel.x, kVoxel.y, kVoxel.z}};
  std::mt19937 random_{7};
  std::vector<std::pair<Vector3, double>> taken_;  ///< The centre and radius of each object.
};

}  // namespace

Volume drawCell() {
  return CellPainter().paint();
}

}  // namespace limpid
