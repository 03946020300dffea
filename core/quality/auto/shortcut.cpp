#include "core/quality/auto/shortcut.h"

#include "core/solve/preconditioner.h"

namespace limpid {

// The score is mostly of haze, which both fit at the same pace, so it only shows if the steps were
// unstable. How far the detail has come is told from the estimates.
std::optional<Shortcut> preconditionedShortcut(HeldOut& heldOut, SolverSettings settings,
                                               const Course& plain, const std::stop_token& stop) {
  constexpr double kLeastUsefulGain = 3;
  constexpr double kLeastProgress = 0.5;
  constexpr double kClearLoss = 0.05;
  const SolveProblem& problem = heldOut.problem();
  if (plain.last().iteration < 2 * kPreconditionedIterations ||
      mostDetailGain(*problem.blur, problem.voxels->extent()) < kLeastUsefulGain) {
    return std::nullopt;
  }
  settings.acceleration = Acceleration::Preconditioned;
  settings.regularisers = plain.regularisers;
  // Only whole courses count: while the gain lasts, it holds back the light of large areas.
  const Course course = followTo(kMostChosenIterations / 2, heldOut, settings, {stop});
  for (const std::size_t which : {0, 1}) {
    const std::size_t index = course.checkpoints.size() - 2 + which;
    const auto& [iterations, score] = course.checkpoints[index];
    if (iterations >= kPreconditionedIterations && 2 * iterations <= plain.last().iteration &&
        !excessOf(score, plain.checkpoints[index].score).isClear(kClearLoss) &&
        heldOut.progressOf(course.lastEstimates[which], plain.lastEstimates[0],
                           plain.lastEstimates[1]) >= kLeastProgress) {
      return Shortcut{course, iterations};
    }
  }
  return std::nullopt;
}

}  // namespace limpid
