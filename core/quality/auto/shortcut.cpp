#include "core/quality/auto/shortcut.h"

#include "core/solve/preconditioner.h"

namespace limpid {

// The score is mostly of haze, which both fit at the same pace, so it only shows if the steps were
// unstable. How far the detail has come is told from the estimates.
std::optional<Course> preconditionedShortcut(HeldOut& heldOut, SolverSettings settings,
                                             const Course& plain, const std::stop_token& stop) {
  constexpr double kLeastUsefulGain = 3;
  constexpr double kLeastProgress = 0.25;
  constexpr double kClearLoss = 0.05;
  const SolveProblem& problem = heldOut.problem();
  if (plain.last().iteration < 2 * kPreconditionedIterations ||
      mostDetailGain(*problem.blur, problem.voxels->extent()) < kLeastUsefulGain) {
    return std::nullopt;
  }
  settings.acceleration = Acceleration::Preconditioned;
  settings.regularisers = plain.regularisers;
  // Each checkpoint is twice the last but one.
  const Course::Checkpoint& halfWay = plain.checkpoints.end()[-3];
  Course course = followTo(halfWay.iteration, heldOut, settings, {stop});
  const auto& [before, after] = plain.lastEstimates;
  const bool arrives = !excessOf(course.last().score, halfWay.score).isClear(kClearLoss) &&
                       heldOut.progressOf(heldOut.estimates(), before, after) >= kLeastProgress;
  return arrives ? std::optional(std::move(course)) : std::nullopt;
}

}  // namespace limpid
