#pragma once

// The finite differences that a regulariser can be a function of.

#include <array>

#include "core/device/formulas/lanes.h"

namespace limpid {

/// A weighted sum of a few voxels around a site, and the axes by whose fineness it is scaled.
struct Difference {
  static constexpr int kNoAxis = -1;

  struct Tap {
    Int3 offset;
    float factor = 0;
  };

  std::array<Tap, 4> taps;  ///< The site itself first. The factors sum to zero.
  std::array<int, 2> axes;
  float count = 1;  ///< How often its square stands in the sum.

  constexpr float factorAt(Int3 offset) const {
    for (const Tap& tap : taps) {
      if (tap.offset == offset) {
        return tap.factor;
      }
    }
    return 0;
  }

  constexpr float absoluteSum() const {
    float sum = 0;
    for (const Tap& tap : taps) {
      sum += tap.factor < 0 ? -tap.factor : tap.factor;
    }
    return sum;
  }
};

constexpr Int3 stepAlong(int axis) {
  return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
}

/// A voxel that differences at a site may hold: its own, the next along each axis, the one before,
/// and the next along each pair of axes.
constexpr Int3 siteVoxel(int index) {
  const Int3 step = stepAlong((index + 2) % 3);
  return index == 0   ? Int3()
         : index <= 3 ? step
         : index <= 6 ? Int3() - step
                      : step + stepAlong(index % 3);
}

struct FirstDifferences {
  static constexpr int kCount = 3;
  static constexpr int kVoxels = 4;  ///< How many of the site's they hold.

  static constexpr Difference at(int axis) {
    return {{{{{}, -1}, {stepAlong(axis), 1}}}, {axis, Difference::kNoAxis}};
  }
};

/// The Hessian's entries, such that their squares sum to its squared Frobenius norm.
struct SecondDifferences {
  static constexpr int kCount = 6;
  static constexpr int kVoxels = 10;

  static constexpr Difference at(int index) {
    const int axis = index % 3;
    const int next = (index + 1) % 3;
    const Int3 u = stepAlong(axis);
    const Int3 v = stepAlong(next);
    if (index < 3) {
      return {{{{{}, -2}, {u, 1}, {Int3() - u, 1}}}, {axis, axis}};
    }
    // A mixed entry stands twice in the matrix.
    return {{{{{}, 1}, {u, -1}, {v, -1}, {u + v, 1}}}, {axis, next}, 2};
  }
};

/// Keeps a penalty smooth where the image is flat, in units of the data's scale.
inline constexpr float kPenaltyEpsilon = 0.01F;

/// How a site's penalty responds to one of its differences d.
struct Response {
  float pull;       ///< The derivative, over d.
  float stiffness;  ///< The curvature of a parabola that touches the penalty and lies above it.
};

}  // namespace limpid
