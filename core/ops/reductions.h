#pragma once

// Totals are doubles on every device. That is slow arithmetic on desktop GPUs, but still much
// faster than sending them the voxels.

#include "core/ops/edges.h"

namespace limpid {

/// Sums over pairs (a, b) of finite voxels.
struct Moments {
  double count = 0;
  double a = 0;
  double b = 0;
  double aa = 0;
  double bb = 0;
  double ab = 0;

  LIMPID_INLINE static Moments of(float first, float second) {
    const bool counts = both(isMeasured(first), isMeasured(second));
    const double a = counts ? first : 0.0F;
    const double b = counts ? second : 0.0F;
    return {counts ? 1.0 : 0.0, a, b, a * a, b * b, a * b};
  }

  LIMPID_INLINE void operator+=(const Moments& other) {
    count += other.count;
    a += other.a;
    b += other.b;
    aa += other.aa;
    bb += other.bb;
    ab += other.ab;
  }

  /// The sum of products about the means.
  double covariation() const { return count > 0 ? ab - a * b / count : 0; }

  /// What covariation() would be for a perfect match; 0 if either image is flat.
  double spread() const {
    constexpr double kRounding = 1e-12;
    const auto variation = [&](double sum, double squares) {
      const double aboutMean = count > 0 ? squares - sum * sum / count : 0;
      return aboutMean > kRounding * squares ? aboutMean : 0;
    };
    return std::sqrt(variation(a, aa) * variation(b, bb));
  }

  double correlation() const {
    return spread() > 0 ? larger(-1.0, smaller(covariation() / spread(), 1.0)) : 0;
  }
};

/// The projection of a line's finite voxels.
struct Projected {
  double total = 0;
  int count = 0;

  LIMPID_INLINE void add(float value, Projection kind) {
    if (isMeasured(value)) {
      const double voxel = value;
      total = kind != Projection::Maximum   ? total + voxel
              : count == 0 || voxel > total ? voxel
                                            : total;
      ++count;
    }
  }

  LIMPID_INLINE float result(Projection kind) const {
    return count == 0 ? kUnmeasured
                      : static_cast<float>(kind == Projection::Mean ? total / count : total);
  }
};

}  // namespace limpid
