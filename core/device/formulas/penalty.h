#pragma once

// Regularisers enter the update by their gradient, and by the curvature of a separable quadratic
// that lies above them; docs/algorithms.md derives it. Each site works out its share of both for
// every voxel that its differences hold, and a device adds up the shares.

#include "core/device/formulas/probe.h"
#include "core/device/formulas/regularisers/all.h"

namespace limpid {

/// Any sum of regularisers.
struct Penalty {
  struct Term {
    int kind = 0;  ///< Its place in regularisers::All.
    float weight = 0;
    float shape = 0;
  };

  Triple<float> fineness;  ///< Finest voxel side / this axis's side.
  int termCount = 0;
  Term terms[kMostRegularisers];

  /// Calls `use(kind, term)`, where `kind` is of the regulariser's type.
  template <class Use>
  LIMPID_INLINE void forEachTerm(const Use& use) const {
    for (int index = 0; index < termCount; ++index) {
      const Term term = terms[index];
      unroll<std::tuple_size_v<regularisers::All>>([&](auto kind) {
        if (kind == term.kind) {
          use(std::tuple_element_t<decltype(kind)::value, regularisers::All>(), term);
        }
      });
    }
  }
};

/// A voxel that is not seen is NaN, and so is every difference that holds it.
template <int Width>
LIMPID_INLINE Lanes<Width> withMarksAsNan(const Lanes<Width>& probe) {
  return eachLane<Width>([&](int i) { return probe[i] < 0 ? NAN : probe[i]; });
}

/// One term at one site: takes `voxel(offset)`, and calls `give(index, share)` for each
/// siteVoxel(). The stiffness is De Pierro's split: the square of a difference is at most a sum of
/// squares, one for each voxel.
template <class Kind, class Voxels, class Give>
LIMPID_INLINE void shareOut(Penalty::Term term, Triple<float> fineness, const Voxels& voxel,
                            const Give& give) {
  using Differences = typename Kind::Differences;
  constexpr int kCount = Differences::kCount;
  Site<kCount> site{.squaredLength = kPenaltyEpsilon * kPenaltyEpsilon};
  float scales[kCount];
  const float own = voxel(Int3());
  unroll<kCount>([&](auto index) {
    constexpr std::array kAxesOfScale = Differences::at(decltype(index)::value).axes;
    const float scale =
        fineness[kAxesOfScale[0]] * (kAxesOfScale[1] < 0 ? 1 : fineness[kAxesOfScale[1]]);
    // Taken from the site's own voxel, so that a flat region gives exactly zero.
    float sum = -0.0F;
    unroll<4, 1>([&](auto tap) {
      constexpr Difference::Tap kTap =
          Differences::at(decltype(index)::value).taps[decltype(tap)::value];
      if constexpr (kTap.factor != 0) {
        sum += kTap.factor * (voxel(kTap.offset) - own);
      }
    });
    scales[index] = std::isnan(sum) ? 0 : scale;
    site.differences[index] = std::isnan(sum) ? 0 : scale * sum;
    site.squaredLength += site.differences[index] * site.differences[index];
  });
  Response responses[kCount];
  unroll<kCount>([&](auto index) {
    const Response response = Kind::respond(site, site.differences[index], term.shape);
    const float weight = term.weight * scales[index];
    responses[index] = {weight * response.slope, weight * scales[index] * response.stiffness};
  });
  unroll<Differences::kVoxels>([&](auto taker) {
    Response share{-0.0F, -0.0F};
    unroll<kCount>([&](auto index) {
      constexpr Difference kDifference = Differences::at(decltype(index)::value);
      constexpr float kFactor = kDifference.factorAt(siteVoxel(decltype(taker)::value));
      constexpr float kShare = (kFactor < 0 ? -kFactor : kFactor) * kDifference.absoluteSum();
      if constexpr (kFactor != 0) {
        share.slope += kFactor * responses[index].slope;
        share.stiffness += kShare * responses[index].stiffness;
      }
    });
    give(taker, share);
  });
}

}  // namespace limpid
