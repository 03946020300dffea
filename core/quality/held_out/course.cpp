#include "core/quality/held_out/course.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/recipe/advice/settings_text.h"

namespace limpid {
namespace {

/// Momentum overshoots until then, and seems to rest as it turns.
constexpr int kFirstCompared = 30;

/// Each is about 1.45 times the last.
int checkpointAfter(int iteration) {
  constexpr std::array kCheckpoints{1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 65, 100, 140, 200};
  const auto* next = std::ranges::upper_bound(kCheckpoints, iteration);
  return next != kCheckpoints.end() ? *next : iteration * 3 / 2;
}

Course follow(int limit, HeldOut& heldOut, const SolverSettings& settings, const Observer& observer,
              const std::function<bool(Course&)>& isEnough) {
  heldOut.start(settings);
  Course course{settings.regularisers};
  int iteration = 0;
  do {
    iteration = std::min(checkpointAfter(iteration), limit);
    heldOut.iterateTo(iteration, observer.stop);
    course.checkpoints.push_back({iteration, heldOut.score()});
    observer.progress(static_cast<double>(iteration) / limit);
  } while (!isEnough(course) && iteration < limit);
  return course;
}

void keepEstimates(Course& course, HeldOut& heldOut) {
  if (course.last().iteration >= kFirstCompared) {
    course.lastEstimates = {course.lastEstimates[1], heldOut.estimates()};
  }
}

}  // namespace

const Course::Checkpoint& Course::best() const {
  return *std::ranges::min_element(checkpoints, {},
                                   [](const Checkpoint& each) { return each.score.error(); });
}

const Course::Checkpoint& Course::earliestTie() const {
  const HeldOutScore& least = best().score;
  return *std::ranges::find_if(checkpoints, [&](const Checkpoint& each) {
    // Early scores differ so much from the best that the difference has a wide error of its own.
    return excessOf(each.score, least).share <= Excess::kNegligible;
  });
}

Course followToRest(HeldOut& heldOut, const SolverSettings& settings, const Observer& observer) {
  constexpr int kMostSharpenings = 5;
  constexpr double kMostChange = 0.1;
  constexpr double kOverfit = 0.05;
  const auto isEnough = [&](Course& course) {
    keepEstimates(course, heldOut);
    if (course.last().iteration < kFirstCompared) {
      return false;
    }
    const HeldOutScore& now = course.last().score;
    const HeldOutScore& before = course.checkpoints.end()[-2].score;
    if (now.error() > before.error() && excessOf(now, course.best().score).isClear(kOverfit)) {
      return true;
    }
    const auto& [earlier, latest] = course.lastEstimates;
    const Excess gain = excessOf(before, now);
    return !earlier.empty() && std::abs(gain.share) <= gain.tolerance() &&
           heldOut.changeBetween(earlier, latest) < kMostChange;
  };
  const bool sharpens = settings.backProjector != BackProjector::Adjoint;
  return follow(sharpens ? kMostSharpenings : kMostChosenIterations, heldOut, settings, observer,
                isEnough);
}

Course followTo(int iterations, HeldOut& heldOut, const SolverSettings& settings,
                const Observer& observer) {
  return follow(iterations, heldOut, settings, observer, [](const Course&) { return false; });
}

Course followToEnd(HeldOut& heldOut, const SolverSettings& settings, const Observer& observer) {
  return follow(kMostChosenIterations, heldOut, settings, observer, [&](Course& course) {
    keepEstimates(course, heldOut);
    return false;
  });
}

Graph heldOutGraph(const std::vector<Course>& courses, int marked) {
  double least = HUGE_VAL;
  for (const Course& course : courses) {
    least = std::min(least, course.best().score.error());
  }
  Graph graph{"iteration", "Cross-validation error, % above the least.", {}, marked};
  for (const Course& course : courses) {
    Graph::Series& series =
        graph.series.emplace_back(Graph::Series{describeRegularisers(course.regularisers)});
    for (const auto& [iteration, score] : course.checkpoints) {
      // The first few would dwarf the rest.
      if (const double excess = 100 * (score.error() / least - 1);
          excess < 20 || 3 * iteration >= course.best().iteration) {
        series.points.push_back({static_cast<double>(iteration), excess});
      }
    }
  }
  return graph;
}

}  // namespace limpid
