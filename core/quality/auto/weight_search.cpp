#include "core/quality/auto/weight_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/base/text.h"
#include "core/io/units.h"
#include "core/quality/held_out/course.h"
#include "core/quality/study.h"

namespace limpid {
namespace {

// Rung n of the ladder of weights is 10^(n / 2): results change little within a factor of 3.
constexpr int kLowestRung = -12;
constexpr int kHighestRung = -3;
constexpr int kIterationsOfTrial = 60;
/// The score of dim widefield data is so flat that a wider tie of weights costs visible detail.
constexpr double kTieOfWeights = 0.0005;

/// From the one that leaves the smoothest shading to the one that leaves the sharpest steps.
enum class Family { Hessian, Blend, Variation, L1L2 };

double toOneDigit(double weight) {
  return toNumber(fmt::format("{:.0e}", weight)).value_or(0);
}

std::vector<Regulariser> termsOf(Family family, double rung) {
  const auto rounded = [&](double share) { return toOneDigit(share * std::pow(10.0, rung / 2)); };
  switch (family) {
    case Family::Hessian:
      return {{.weight = rounded(1), .kind = "hessian"}};
    case Family::Blend:
      return {{.weight = rounded(0.6)}, {.weight = rounded(0.3), .kind = "hessian"}};
    case Family::L1L2:
      return {{.p = 0.5, .weight = rounded(1), .kind = "l1l2"}};
    case Family::Variation:
      break;
  }
  return {{.weight = rounded(1)}};
}

/// The weaker setting explains more of the solved pixels than all their noise could account for,
/// and more than the little that any freedom takes from the misfit of an inexact PSF.
bool erasesDetail(const HeldOutScore& stronger, const HeldOutScore& weaker) {
  return stronger.unexplained - weaker.unexplained > std::max(1.0, 0.03 * stronger.unexplained);
}

/// The trials of one family.
struct Ladder {
  Family family = Family::Variation;
  std::map<int, HeldOutScore> scores;
  int best = 0;
  HeldOut::Estimates estimates;  ///< Of the best.

  const HeldOutScore& least() const { return scores.at(best); }

  /// The strongest weight that ties with the best, between two rungs.
  double smoothestTie() const {
    int rung = best;
    const auto isOpen = [&](int next) {
      return scores.contains(next) && !erasesDetail(scores.at(next), least());
    };
    while (isOpen(rung + 1) && excessOf(scores.at(rung + 1), least()).isTie(kTieOfWeights)) {
      ++rung;
    }
    if (!isOpen(rung + 1)) {
      return rung;
    }
    const double below = excessOf(scores.at(rung), least()).share;
    const Excess above = excessOf(scores.at(rung + 1), least());
    return rung + std::clamp((above.tolerance(kTieOfWeights) - below) /
                                 std::max(above.share - below, 1e-9),
                             0.0, 1.0);
  }
};

class WeightSearch {
 public:
  WeightSearch(HeldOut& heldOut, double lift, const Observer& observer)
      : heldOut_(heldOut), lift_(lift), observer_(observer) {}

  int trials() const { return trials_; }

  /// Tries `first`, climbs while that is no worse, and else descends while that is better. Each
  /// trial goes on from its neighbour, and the first from `from` or else from a flat start.
  Ladder walk(Family family, int first, const HeldOut::Estimates& from, int mostTrials) {
    first = std::clamp(first, kLowestRung, kHighestRung);
    Ladder ladder{family, {{first, attempt(family, first, from)}}, first, heldOut_.estimates()};
    for (const int step : {1, -1}) {
      HeldOut::Estimates neighbour = ladder.estimates;
      for (int rung = ladder.best + step;
           rung >= kLowestRung && rung <= kHighestRung && !ladder.scores.contains(rung) &&
           std::ssize(ladder.scores) < mostTrials;
           rung += step) {
        const HeldOutScore& score = ladder.scores[rung] = attempt(family, rung, neighbour);
        const bool goesOn = step > 0 ? excessOf(score, ladder.least()).isTie(kTieOfWeights)
                                     : !excessOf(ladder.least(), score).isTie(kTieOfWeights);
        if (!goesOn) {
          break;
        }
        neighbour = heldOut_.estimates();
        if (score.error() < ladder.least().error()) {
          ladder.best = rung;
          ladder.estimates = neighbour;
        }
      }
    }
    return ladder;
  }

  /// Where voxels are coarse, a held-out pixel holds detail that no neighbour has, and the score
  /// favours painting over it. Then this gives a lower rung than the best.
  int rungThatKeepsDetail(Ladder& ladder) {
    constexpr int kMostSteps = 4;
    constexpr double kLeastSuspect = 1.5;
    HeldOut::Estimates neighbour = ladder.estimates;
    int rung = ladder.best;
    for (; rung > std::max(ladder.best - kMostSteps, kLowestRung) &&
           ladder.scores.at(rung).unexplained > kLeastSuspect;
         --rung) {
      if (!ladder.scores.contains(rung - 1)) {
        ladder.scores[rung - 1] = attempt(ladder.family, rung - 1, neighbour);
        neighbour = heldOut_.estimates();
      }
      if (!erasesDetail(ladder.scores.at(rung), ladder.scores.at(rung - 1))) {
        break;
      }
    }
    return rung;
  }

 private:
  HeldOutScore attempt(Family family, int rung, const HeldOut::Estimates& from) {
    const SolverSettings settings{.regularisers = termsOf(family, rung), .lift = lift_};
    // How many trials there will be is not known, so progress only approaches the end.
    const Observer stage =
        stageOf(observer_, std::tanh(trials_ / 8.0), std::tanh((trials_ + 1) / 8.0));
    ++trials_;
    if (from.empty()) {
      return followToRest(heldOut_, settings, stage).last().score;
    }
    heldOut_.start(settings, from);
    heldOut_.iterateTo(kIterationsOfTrial, observer_.stop);
    stage.progress(1);
    return heldOut_.score();
  }

  HeldOut& heldOut_;
  double lift_;
  const Observer& observer_;
  int trials_ = 0;
};

/// Only saves trials: dimmer data need more.
int firstRung(const Levels& levels) {
  const double photons = std::clamp(levels.scale / std::max(levels.law.gain, 1e-30), 0.3, 300.0);
  return static_cast<int>(std::lround(2 * std::log10(0.03 / std::pow(photons, 0.85))));
}

}  // namespace

FoundRegularisers searchRegularisers(HeldOut& heldOut, double lift, const Observer& observer) {
  // L1-L2 is not convex and amplifies rounding, so it must earn its place.
  constexpr double kLeadOfL1L2 = 0.01;
  WeightSearch search(heldOut, lift, observer);
  // Total variation is the cheapest, and finds the scale for the others.
  const Ladder variation =
      search.walk(Family::Variation, firstRung(heldOut.problem().levels), {}, 7);
  std::vector ladders{search.walk(Family::Hessian, variation.best - 1, variation.estimates, 4)};
  if (!excessOf(ladders.front().least(), variation.least()).isTie()) {
    ladders.push_back(search.walk(Family::Blend, variation.best, variation.estimates, 3));
  }
  ladders.push_back(variation);

  const auto leastOfAll = [&] {
    return std::ranges::min_element(ladders, {},
                                    [](const Ladder& each) { return each.least().error(); })
        ->least();
  };
  Ladder& chosen = *std::ranges::find_if(
      ladders, [&](const Ladder& each) { return excessOf(each.least(), leastOfAll()).isTie(); });
  if (const int rung = search.rungThatKeepsDetail(chosen); rung < chosen.best) {
    return {termsOf(chosen.family, rung), leastOfAll(), search.trials(), true};
  }
  if (chosen.family == Family::Variation) {
    // With a greater weight it moves too slowly to be judged in one trial.
    const Ladder steps = search.walk(Family::L1L2, variation.best, variation.estimates, 1);
    if (excessOf(variation.least(), steps.least()).isClear(kLeadOfL1L2)) {
      return {termsOf(steps.family, steps.best), steps.least(), search.trials()};
    }
  }
  return {termsOf(chosen.family, chosen.smoothestTie()), leastOfAll(), search.trials()};
}

std::vector<Regulariser> likelyRegularisers(const Levels& levels) {
  return termsOf(Family::Variation, std::clamp(firstRung(levels), kLowestRung, kHighestRung));
}

std::vector<Regulariser> weakened(std::vector<Regulariser> terms) {
  for (Regulariser& term : terms) {
    term.weight = toOneDigit(term.weight / std::sqrt(10.0));
  }
  return terms;
}

}  // namespace limpid
