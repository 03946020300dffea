#include "core/quality/auto/auto_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/quality/auto/excerpts.h"
#include "core/quality/auto/shortcut.h"
#include "core/quality/auto/weight_search.h"
#include "core/recipe/advice/advice.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

/// A regulariser brings the estimate to rest, and states on the way there have artefacts that the
/// score hardly sees. Only where it is too weak for that does stopping early take its place.
int iterationsFor(const Course& course, bool regularised, double mostOverfit) {
  const bool rests =
      regularised && !excessOf(course.last().score, course.best().score).isClear(mostOverfit);
  return (rests ? course.last() : course.earliestTie()).iteration;
}

/// A great weight shortens the steps. So a trial that went on from a weaker one's estimate can
/// score far better than a job, which starts flat, ever would.
Course followFromFlat(HeldOut& heldOut, SolverSettings settings, FoundRegularisers& found,
                      const Observer& observer) {
  constexpr int kMostWeakenings = 3;
  constexpr double kClearShortfall = 0.05;
  settings.regularisers = found.regularisers;
  if (found.overrulesScore) {
    return followToEnd(heldOut, settings, observer);
  }
  Course course = followToRest(heldOut, settings, observer);
  for (int step = 0; step < kMostWeakenings &&
                     excessOf(course.best().score, found.least).isClear(kClearShortfall);
       ++step) {
    settings.regularisers = weakened(settings.regularisers);
    Course weaker = followToRest(heldOut, settings, {observer.stop});
    ++found.trials;
    if (excessOf(course.last().score, weaker.last().score).isTie()) {
      break;
    }
    course = std::move(weaker);
  }
  return course;
}

/// In place of `iterations` of `plain`: a shortcut, or as many if preconditioning was `asked` for.
std::optional<Course> preconditionedCourse(HeldOut& heldOut, SolverSettings settings,
                                           const Course& plain, int iterations,
                                           std::optional<Acceleration> asked,
                                           const std::stop_token& stop) {
  std::optional<Course> shortcut = iterations == plain.last().iteration
                                       ? preconditionedShortcut(heldOut, settings, plain, stop)
                                       : std::nullopt;
  if (shortcut || !asked) {
    return shortcut;
  }
  // They keep momentum's number: their own score hardly sees the detail, and would stop too soon.
  settings.acceleration = asked;
  settings.regularisers = plain.regularisers;
  return followTo(iterations, heldOut, settings, {stop});
}

std::pair<ChannelChoice, Course> searchChannel(const Study& study, std::vector<Excerpt> excerpts,
                                               const Observer& observer) {
  constexpr double kSearchShare = 0.8;
  const std::string regions = counted(std::ssize(excerpts), "region");
  HeldOut heldOut(study.backend, std::move(excerpts));
  SolverSettings settings = heldOut.problem().settings.solver;
  const bool adjoint = settings.backProjector == BackProjector::Adjoint;
  if (adjoint && !settings.lift) {
    settings.lift = kUsualLift;
  }
  // Preconditioning is a shortcut to where momentum leads, so that is followed first.
  const std::optional<Acceleration> asked = settings.acceleration;
  const bool mayShortcut = adjoint && (!asked || asked == Acceleration::Preconditioned);
  settings.acceleration =
      mayShortcut ? Acceleration::Momentum : asked.value_or(Acceleration::Momentum);

  Course course;
  int iterations = 0;
  int trials = 1;
  if (!adjoint || !settings.regularisers.empty()) {
    course = followToRest(heldOut, settings, observer);
    iterations = iterationsFor(course, adjoint && isRegularised(settings), 0.005);
  } else {
    FoundRegularisers found =
        searchRegularisers(heldOut, settings.lift.value_or(0), stageOf(observer, 0, kSearchShare));
    course = followFromFlat(heldOut, settings, found, stageOf(observer, kSearchShare, 1));
    iterations = found.overrulesScore ? course.last().iteration : iterationsFor(course, true, 0.05);
    trials += found.trials;
  }
  if (const std::optional<Course> preconditioned =
          mayShortcut
              ? preconditionedCourse(heldOut, settings, course, iterations, asked, observer.stop)
              : std::nullopt) {
    course = *preconditioned;
    iterations = course.last().iteration;
    settings.acceleration = Acceleration::Preconditioned;
  }
  course.lastEstimates = {};
  return {{iterations, course.regularisers, settings.lift,
           fmt::format("{} on {}", counted(trials, "trial"), regions), *settings.acceleration},
          course};
}

}  // namespace

void refuseDeconvolved(const StackInfo& solved, const std::vector<std::int64_t>& channels) {
  for (const std::int64_t channel : channels) {
    if (solved.channel(channel).deconvolved) {
      throw Error(fmt::format(
          "The file says that {} has been deconvolved already, so Auto has no noise to "
          "go by. Use the "
          "raw stack, or give a number of iterations ({}) to deconvolve this one again.",
          solved.channels > 1 ? fmt::format("channel {}", channel + 1) : "it",
          controlFor("iterations")));
    }
  }
}

AutoResult chooseSettings(std::span<const Study> studies, const std::vector<std::int64_t>& channels,
                          const Observer& observer) {
  AutoResult result;
  std::vector<std::int64_t> idle;
  const auto count = static_cast<double>(channels.size());
  for (double done = 0; const std::int64_t channel : channels) {
    const Observer stage = stageOf(observer, done / count, (done + 1) / count);
    ++done;
    if (std::vector<Excerpt> excerpts = excerptsOfChannel(studies, channel, observer.stop);
        !excerpts.empty()) {
      std::tie(result.choice.channels[channel], result.courses[channel]) =
          searchChannel(studies.front(), std::move(excerpts), stage);
    } else {
      idle.push_back(channel + 1);
    }
    stage.progress(1);
  }
  if (!idle.empty()) {
    const bool one = idle.size() == 1;
    observer.note(
        {Note::Topic::Quality,
         fmt::format(
             "{} {} {} only noise, or too few pixels, for Auto to go by. The usual "
             "iterations are taken. To compare stacks, give all the same number of them ({}).",
             one ? "Channel" : "Channels", fmt::join(idle, ", "), one ? "shows" : "show",
             controlFor("iterations")),
         true, "iterations"});
  }
  return result;
}

AutoResult chooseSettings(const Study& study, const Observer& observer) {
  const StackInfo solved = solverInfo(study.source->info(), study.recipe);
  const std::vector<std::int64_t> channels = channelsLeftToAuto(study.recipe, solved);
  refuseDeconvolved(solved, channels);
  Study fitted = study;
  fitted.pipeline = pipelineOf(study, observer.stop);
  return chooseSettings({&fitted, 1}, channels, observer);
}

std::optional<Course> courseOfSettings(const Study& study, std::int64_t channel, int iterations,
                                       const Observer& observer) {
  std::vector<Excerpt> excerpts = excerptsOfChannel({&study, 1}, channel, observer.stop);
  if (excerpts.empty()) {
    return std::nullopt;
  }
  HeldOut heldOut(study.backend, std::move(excerpts));
  return followTo(iterations, heldOut, heldOut.problem().settings.solver, observer);
}

}  // namespace limpid
