#pragma once

#include "core/quality/figures.h"
#include "core/quality/held_out/held_out.h"

namespace limpid {

/// How well one setting predicted the held-out pixels as it iterated from a flat start.
struct Course {
  struct Checkpoint {
    int iteration = 0;
    HeldOutScore score;

    bool operator==(const Checkpoint&) const = default;
  };

  std::vector<Regulariser> regularisers;
  std::vector<Checkpoint> checkpoints;
  /// At the last checkpoint but one, and at the last. Early ones have none.
  std::array<HeldOut::Estimates, 2> lastEstimates;

  const Checkpoint& best() const;
  const Checkpoint& last() const { return checkpoints.back(); }
  /// The first that ties with the best, and so has the least noise.
  const Checkpoint& earliestTie() const;

  bool operator==(const Course& other) const {
    return regularisers == other.regularisers && checkpoints == other.checkpoints;
  }
};

/// The most that Auto ever chooses.
inline constexpr int kMostChosenIterations = 200;

/// Iterates until the estimate has come to rest, or has clearly begun to fit the noise.
Course followToRest(HeldOut& heldOut, const SolverSettings& settings, const Observer& observer);

/// As far as Auto ever goes.
Course followToEnd(HeldOut& heldOut, const SolverSettings& settings, const Observer& observer);

/// It keeps no estimates.
Course followTo(int iterations, HeldOut& heldOut, const SolverSettings& settings,
                const Observer& observer);

/// Of courses on the same excerpts, in their order.
Graph heldOutGraph(const std::vector<Course>& courses, int marked);

}  // namespace limpid
