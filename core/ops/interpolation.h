#pragma once

// Places are fixed-point numbers. Integer sums are exact, so a region of the output takes the very
// same samples as the whole, and they are fast on GPUs whose doubles are not.

#include "core/ops/edges.h"

#ifdef __CUDA_ARCH__
#define LIMPID_KEEP_LOOP _Pragma("unroll 1")
#else
#define LIMPID_KEEP_LOOP
#endif

namespace limpid::formulas {

using Fixed = std::int64_t;
inline constexpr double kFixedOne = 0x1p32;

/// A place this close to a voxel is on it, so rounding does not draw in a neighbour that is NaN or
/// outside. All places are held larger by this much.
inline constexpr std::uint32_t kSnap = 1U << 14;

struct Place {
  int index;
  float fraction;

  LIMPID_INLINE explicit Place(Fixed place) : index(static_cast<int>(place >> 32)) {
    const auto rest = static_cast<std::uint32_t>(place);
    fraction = rest < 2 * kSnap ? 0 : static_cast<float>(rest - kSnap) * 0x1p-32F;
  }

  LIMPID_INLINE int last() const { return index + (fraction > 0 ? 1 : 0); }

  /// Asks for `sampleAt(1)` only if it has weight.
  template <class Sample>
  LIMPID_INLINE float blend(const Sample& sampleAt) const {
    const float first = sampleAt(0);
    return fraction > 0 ? first + fraction * (sampleAt(1) - first) : first;
  }
};

/// An image of which a box is in memory.
struct Lattice {
  const float* voxels = nullptr;
  Int3 origin;
  Int3 held;
  Int3 whole;
  Edges edges = Edges::Zero;

  LIMPID_INLINE bool holds(Int3 first, int lastX, int lastY) const {
    return first.x >= origin.x && lastX < origin.x + held.x && first.y >= origin.y &&
           lastY < origin.y + held.y && isWithin(first.z - origin.z, held.z);
  }

  LIMPID_INLINE const float* address(Int3 at) const { return voxels + offsetOf(at - origin, held); }

  LIMPID_INLINE float anywhere(Int3 at) const {
    const Int3 folded{foldIndex(at.x, whole.x, edges), foldIndex(at.y, whole.y, edges),
                      foldIndex(at.z, whole.z, edges)};
    return holds(folded, folded.x, folded.y) ? *address(folded) : 0;
  }
};

/// From an output voxel to its place among the input's planes, as they lie in the specimen.
struct FixedMap {
  Triple<Fixed> start;
  Triple<Triple<Fixed>> steps;  ///< steps.x.z is the change of z for a step along x.
  Fixed shearX = 0;
  Fixed shearY = 0;

  LIMPID_INLINE Triple<Fixed> operator()(Int3 at) const {
    return {start.x + at.x * steps.x.x + at.y * steps.y.x + at.z * steps.z.x,
            start.y + at.x * steps.x.y + at.y * steps.y.y + at.z * steps.z.y,
            start.z + at.x * steps.x.z + at.y * steps.y.z + at.z * steps.z.z};
  }

  LIMPID_INLINE Place xIn(int plane, Triple<Fixed> place) const {
    return Place(place.x - plane * shearX);
  }
  LIMPID_INLINE Place yIn(int plane, Triple<Fixed> place) const {
    return Place(place.y - plane * shearY);
  }
};

struct Linear {
  FixedMap map;
  Lattice samples;
  float fill = 0;  ///< Where the edges give nothing.

  LIMPID_INLINE float operator()(Int3 at) const {
    bool filled = false;
    return valueAt(map(at), filled);
  }

  LIMPID_INLINE float valueAt(Triple<Fixed> place, bool& filled) const {
    const Place z(place.z);
    // Most of a rotated box is empty.
    if (!repeats(samples.edges) && (z.last() < 0 || z.index >= samples.whole.z)) {
      filled = samples.edges == Edges::Valid;
      return fill;
    }
    const float value = z.blend([&](int k) { return inPlane(z.index + k, place, filled); });
    return filled ? fill : measuredOrNan(value);
  }

  LIMPID_INLINE float inPlane(int plane, Triple<Fixed> place, bool& filled) const {
    const Place x = map.xIn(plane, place);
    const Place y = map.yIn(plane, place);
    const Int3 first{x.index, y.index, plane};
    if (samples.holds(first, x.last(), y.last())) {
      const float* corner = samples.address(first);
      return y.blend([&](int j) {
        const float* row = corner + std::int64_t{j} * samples.held.x;
        return x.blend([&](int i) { return row[i]; });
      });
    }
    if (samples.edges == Edges::Valid) {
      filled = true;
      return 0;
    }
    return y.blend([&](int j) {
      return x.blend([&](int i) { return samples.anywhere(first + Int3{i, j, 0}); });
    });
  }
};

/// How an axis is interpolated.
enum class Basis {
  Exact,      ///< Every place is on a voxel.
  Spline,     ///< The lattice holds B-spline coefficients.
  CatmullRom  ///< Across sheared planes, which no separable prefilter can follow.
};

/// The weights of the four samples around a place.
struct Taps {
  int first;
  Basis basis;
  float weights[4];

  LIMPID_INLINE Taps(Place place, Basis basis) : first(place.index - 1), basis(basis) {
    const float t = place.fraction;
    const float s = 1 - t;
    const bool spline = basis == Basis::Spline;
    weights[0] = spline ? s * s * s * (1.0F / 6) : -0.5F * t * s * s;
    weights[1] = spline ? 2.0F / 3 - t * t * (1 - 0.5F * t) : 1 - t * t * (2.5F - 1.5F * t);
    weights[2] = spline ? 2.0F / 3 - s * s * (1 - 0.5F * s) : 1 - s * s * (2.5F - 1.5F * s);
    weights[3] = spline ? t * t * t * (1.0F / 6) : -0.5F * s * t * t;
  }

  template <class Sample>
  LIMPID_INLINE float blend(const Sample& sampleAt) const {
    return basis == Basis::Exact ? sampleAt(1)
                                 : weights[0] * sampleAt(0) + weights[1] * sampleAt(1) +
                                       weights[2] * sampleAt(2) + weights[3] * sampleAt(3);
  }

  /// The same as a loop, for samples whose code is long.
  template <class Sample>
  LIMPID_INLINE float blendInTurn(const Sample& sampleAt) const {
    float sum = 0;
    LIMPID_KEEP_LOOP
    for (int i = from(); i <= to(); ++i) {
      sum += sampleAt(i) * (i == 0   ? weights[0]
                            : i == 1 ? weights[1]
                            : i == 2 ? weights[2]
                                     : weights[3]);
    }
    return sum;
  }

  LIMPID_INLINE int from() const { return basis == Basis::Exact ? 1 : 0; }
  LIMPID_INLINE int to() const { return basis == Basis::Exact ? 1 : 3; }
};

struct Cubic {
  Linear linear;  ///< Decides what is outside, and stands in near voxels that are not finite.
  Lattice coefficients;
  Triple<Basis> bases;

  LIMPID_INLINE float operator()(Int3 at) const {
    const Triple<Fixed> place = linear.map(at);
    bool filled = false;
    const float rough = linear.valueAt(place, filled);
    if (filled || !isMeasured(rough)) {
      return rough;
    }
    const Taps z(Place(place.z), bases.z);
    const float smooth = z.blendInTurn([&](int k) { return inPlane(z.first + k, place); });
    return isMeasured(smooth) ? smooth : rough;
  }

  LIMPID_INLINE float inPlane(int plane, Triple<Fixed> place) const {
    const Taps x(linear.map.xIn(plane, place), bases.x);
    const Taps y(linear.map.yIn(plane, place), bases.y);
    const Int3 first{x.first + x.from(), y.first + y.from(), plane};
    if (coefficients.holds(first, x.first + x.to(), y.first + y.to())) {
      const float* corner = coefficients.address(first);
      return y.blend([&](int j) {
        const float* row = corner + std::int64_t{j - y.from()} * coefficients.held.x;
        return x.blend([&](int i) { return row[i - x.from()]; });
      });
    }
    if (!repeats(coefficients.edges) &&
        !isWithin(plane - coefficients.origin.z, coefficients.held.z)) {
      return 0;
    }
    return y.blendInTurn([&](int j) {
      return x.blendInTurn(
          [&](int i) { return coefficients.anywhere({x.first + i, y.first + j, plane}); });
    });
  }
};

}  // namespace limpid::formulas
