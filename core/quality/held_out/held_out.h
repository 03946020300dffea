#pragma once

#include <deque>
#include <span>

#include "core/engine/region_run.h"
#include "core/quality/held_out/excerpt.h"
#include "core/quality/held_out/score.h"

namespace limpid {

/// Solves a few excerpts in step, and scores them by the pixels that they were not given.
class HeldOut {
 public:
  /// One for each excerpt.
  using Estimates = std::vector<std::shared_ptr<const Volume>>;

  HeldOut(const std::shared_ptr<const Backend>& backend, std::vector<Excerpt> excerpts);

  /// That of the first excerpt.
  const SolveProblem& problem() const { return parts_.front().excerpt.training; }
  void useBlur(const std::shared_ptr<const Blur>& blur);

  /// At iteration 0: flat, or else where `from` were.
  void start(const SolverSettings& settings, const Estimates& from = {});
  void iterateTo(int iteration, const std::stop_token& stop);

  HeldOutScore score();
  Estimates estimates();
  /// The largest relative difference within the regions.
  double changeBetween(const Estimates& before, const Estimates& after) const;
  /// How far `other` lies along the way from `before`, at 0, to `after`, at 1. The least of any
  /// excerpt.
  double progressOf(const Estimates& other, const Estimates& before, const Estimates& after) const;

 private:
  struct Part {
    Excerpt excerpt;
    RegionRun run;
  };

  void forEachPart(const std::function<void(std::size_t)>& work);

  std::deque<Part> parts_;
  bool onCpu_;
};

}  // namespace limpid
