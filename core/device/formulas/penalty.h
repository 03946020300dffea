#pragma once

// Regularisers enter the update by their gradient, and by the curvature of a separable quadratic
// that lies above them; docs/development/algorithms.md derives it. Each site works out its share of
// both for every voxel that its differences hold, and a device adds up the shares.

#include "core/device/formulas/probe.h"
#include "core/device/formulas/regularisers/all.h"

namespace limpid {

/// Any sum of regularisers.
struct Penalty {
  struct Term {
    int kind = 0;  ///< Its place in regularisers::All.
    float weight = 0;
    float shape = 0;
    float squaredScales[SecondDifferences::kCount]{};  ///< Of its differences.
  };

  int termCount = 0;
  Term terms[kMostRegularisers];

  /// `fineness` is the finest voxel side over each axis's side.
  void add(int kind, float weight, float shape, Triple<float> fineness) {
    Term& term = terms[termCount++] = {kind, weight, shape};
    withKind(kind, [&]<class Kind>(Kind) {
      for (int index = 0; index < Kind::Differences::kCount; ++index) {
        const Difference difference = Kind::Differences::at(index);
        term.squaredScales[index] = difference.count;
        for (const int axis : difference.axes) {
          term.squaredScales[index] *= axis < 0 ? 1 : fineness[axis] * fineness[axis];
        }
      }
    });
  }

  Penalty times(float factor) const {
    Penalty scaled = *this;
    for (Term& term : scaled.terms) {
      term.weight *= factor;
    }
    return scaled;
  }

  /// Calls `use` with a value of the regulariser's type.
  template <class Use>
  LIMPID_INLINE static void withKind(int kind, const Use& use) {
    unroll<std::tuple_size_v<regularisers::All>>([&](auto index) {
      if (index == kind) {
        use(std::tuple_element_t<decltype(index)::value, regularisers::All>());
      }
    });
  }
};

/// What sites have added to one voxel.
struct Slope {
  // Adding to a negative zero costs nothing.
  float gradient = -0.0F;
  float curvature = -0.0F;
};

/// One term at one site: takes `voxel(offset)`, and adds to `sumAt(index)` for each siteVoxel(). A
/// voxel that is not seen is NaN, and no difference that holds it counts. The curvature is De
/// Pierro's split: the square of a difference is at most a sum of squares, one for each voxel.
template <class Kind, class Voxels, class Sums>
LIMPID_INLINE void shareOut(const Penalty::Term& term, const Voxels& voxel, const Sums& sumAt) {
  using Differences = typename Kind::Differences;
  constexpr int kCount = Differences::kCount;
  float squaredScales[kCount];
  float differences[kCount];
  float scaled[kCount];
  float squaredLength = kPenaltyEpsilon * kPenaltyEpsilon;
  unroll<kCount>([&](auto index) {
    // Taken from the site's own voxel, so that a flat region gives exactly zero.
    float sum = -0.0F;
    unroll<4, 1>([&](auto tap) {
      constexpr Difference::Tap kTap =
          Differences::at(decltype(index)::value).taps[decltype(tap)::value];
      if constexpr (kTap.factor != 0) {
        sum += kTap.factor * (voxel(kTap.offset) - voxel(Int3()));
      }
    });
    squaredScales[index] = std::isnan(sum) ? 0 : term.squaredScales[index];
    differences[index] = std::isnan(sum) ? 0 : sum;
    scaled[index] = squaredScales[index] * differences[index];
    squaredLength += scaled[index] * differences[index];
  });
  unroll<kCount>([&](auto index) {
    const Response response =
        Kind::respond(squaredLength, scaled[index] * differences[index], term.shape);
    unroll<Differences::kVoxels>([&](auto taker) {
      constexpr Difference kDifference = Differences::at(decltype(index)::value);
      constexpr float kFactor = kDifference.factorAt(siteVoxel(decltype(taker)::value));
      constexpr float kShare = (kFactor < 0 ? -kFactor : kFactor) * kDifference.absoluteSum();
      if constexpr (kFactor != 0) {
        Slope& sum = sumAt(taker);
        sum.gradient += kFactor * (term.weight * response.pull) * scaled[index];
        sum.curvature += kShare * (term.weight * response.stiffness) * squaredScales[index];
      }
    });
  });
}

}  // namespace limpid
