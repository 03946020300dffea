#include "core/quality/fit/trials.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/parallel.h"
#include "core/base/platform.h"
#include "core/camera/flicker.h"
#include "core/psf/model.h"
#include "core/quality/auto/weight_search.h"
#include "core/recipe/psf/generated.h"
#include "core/recipe/psf/geometry.h"
#include "core/recipe/psf/optics.h"

namespace limpid {
namespace {

constexpr int kIterationsOfPsfTrial = 50;
/// The score is mostly of haze, which is fitted well only once the gain has gone.
constexpr int kPreconditionedInPsfTrial = 30;

/// Only of the excerpt's own planes, and no larger than its grid.
std::shared_ptr<const Blur> sketchFor(const FitSample& sample, const Recipe& recipe,
                                      const std::stop_token& stop) {
  const StackInfo& stack = sample.study.pipeline->solverInfo();
  const SolveProblem& problem = sample.excerpt.training;
  const PsfGrid grid{voxelOfModel(recipe, stack), problem.voxels->extent(), stack.extent, true};
  Optics optics = findOptics(recipe, stack).at(sample.channel).optics;
  if (!recipe.psfModel.followsDepth) {
    return std::make_shared<Blur>(generateBlur(optics, grid, kOnePsf, stop));
  }
  const std::int64_t planes = sample.excerpt.extent.z;
  optics.depth += (problem.firstPlane + (planes - stack.extent.z) / 2.0) * grid.voxel.z *
                  depthOverTravel(optics);
  PsfGrid ofExcerpt = grid;
  ofExcerpt.stackExtent->z = planes;
  // With the same number of terms, one solver serves trial after trial.
  Blur blur =
      generateBlur(optics, ofExcerpt, {.density = 0.5, .mostError = 0, .mostTerms = 3}, stop);
  blur.firstPlane = problem.firstPlane;
  return std::make_shared<Blur>(std::move(blur));
}

/// Null if there can be no such PSF.
std::shared_ptr<const Blur> blurFor(const FitSample& sample, const FittedPsf& guess,
                                    const std::stop_token& stop) try {
  Recipe recipe = sample.study.recipe;
  recipe.fitPsf.reset();
  recipe.fitted = guess;
  if (recipe.psfs.empty() && !hasDeskewStep(recipe) &&
      !sample.study.source->info().scan.sheetAngle) {
    recipe.voxelSize = {};
    return sketchFor(sample, recipe, stop);
  }
  return loadSolverPsfs(recipe, sample.study.source->info(), stop).at(sample.channel);
} catch (const OutOfMemory&) {
  throw;
} catch (const Error&) {
  throwIfCancelled(stop);
  return nullptr;
}

/// As many as there are threads and room for.
std::int64_t solversAtOnce(const std::vector<FitSample>& samples) {
  constexpr std::int64_t kBytesOfVoxel = 128;
  constexpr std::int64_t kMostAtOnce = 16;
  const Study& study = samples.front().study;
  const std::int64_t room = std::min({study.memoryLimit.value_or(INT64_MAX),
                                      study.backend->freeBytes() / 2, availableHostMemory() / 2});
  const std::int64_t each = kBytesOfVoxel * std::ssize(samples) *
                            voxelCount(samples.front().excerpt.training.voxels->extent());
  return std::clamp<std::int64_t>(room / each, 1, kMostAtOnce);
}

}  // namespace

PsfTrials::PsfTrials(std::vector<FitSample> samples, Observer observer)
    : samples_(std::move(samples)), observer_(std::move(observer)), idle_(samples_.size()) {}

double PsfTrials::errorOfFlatGuess() const {
  return HeldOutScore{mapped(samples_,
                             [](const FitSample& sample) {
                               return std::vector{sample.excerpt.heldVariance() *
                                                  std::ssize(sample.excerpt.held)};
                             })}
      .error();
}

std::unique_ptr<HeldOut> PsfTrials::borrowSolver(std::size_t sample) {
  const std::scoped_lock lock(mutex_);
  if (idle_[sample].empty()) {
    return std::make_unique<HeldOut>(samples_[sample].study.backend,
                                     std::vector{samples_[sample].excerpt});
  }
  std::unique_ptr<HeldOut> solver = std::move(idle_[sample].back());
  idle_[sample].pop_back();
  return solver;
}

std::optional<HeldOutScore> PsfTrials::scoreOn(std::size_t sample,
                                               const std::shared_ptr<const Blur>& blur,
                                               const PsfGuess& guess) {
  if (!blur) {
    return std::nullopt;
  }
  std::unique_ptr<HeldOut> solver = borrowSolver(sample);
  solver->useBlur(blur);
  SolverSettings settings{.regularisers = likelyRegularisers(solver->problem().levels),
                          .lift = kUsualLift,
                          .preconditionedIterations = kPreconditionedInPsfTrial};
  settings.regularisers.front().weight *= std::pow(10, guess.smoothing);
  settings.acceleration =
      guess.isPreconditioned ? Acceleration::Preconditioned : Acceleration::Momentum;
  solver->start(settings);
  solver->iterateTo(kIterationsOfPsfTrial, observer_.stop);
  HeldOutScore score = solver->score();
  const std::scoped_lock lock(mutex_);
  idle_[sample].push_back(std::move(solver));
  return score;
}

std::vector<std::optional<HeldOutScore>> PsfTrials::score(const std::vector<PsfGuess>& guesses) {
  constexpr double kUsualTrials = 55;
  const std::size_t each = samples_.size();
  std::vector<std::optional<HeldOutScore>> parts(guesses.size() * each);
  const auto blurOf = [&](std::size_t i) {
    return blurFor(samples_[i % each], guesses[i / each].psf, observer_.stop);
  };
  // A few PSFs are made sooner one after another, each on all threads.
  const auto ready =
      tabulated(4 * std::ssize(parts) <= threadCount() ? std::ssize(parts) : 0, blurOf);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::int64_t) {
    for (std::size_t i = next++; i < parts.size(); i = next++) {
      parts[i] = scoreOn(i % each, ready.empty() ? blurOf(i) : ready[i], guesses[i / each]);
    }
  };
  const std::int64_t workers = std::min(solversAtOnce(samples_), std::ssize(parts));
  workers > 1 ? parallelFor(workers, work) : work(0);

  std::vector<std::optional<HeldOutScore>> scores(guesses.size(), HeldOutScore());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (std::optional<HeldOutScore>& score = scores[i / each]; score && parts[i]) {
      score->excerpts.push_back(parts[i]->excerpts.front());
    } else {
      score.reset();
    }
  }
  count_ += static_cast<int>(guesses.size());
  observer_.progress(std::tanh(count_ / kUsualTrials));
  return scores;
}

}  // namespace limpid
