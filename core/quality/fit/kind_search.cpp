#include "core/quality/fit/kind_search.h"

#include <numeric>

#include "core/base/mapped.h"

namespace limpid {
namespace {

constexpr double kSlightLoss = 0.06;

// Shares of the contrast. Against full haze, real confocal stacks have 9 % or more, and widefield
// ones up to 4 %. Against the shortest haze, confocal stacks still have 4 % or more.
constexpr double kShareOfFullHaze = 0.055;
constexpr double kShareOfShortHaze = 0.015;

/// Each with the smoothing that suits it.
std::vector<Tried> withBestSmoothing(std::vector<Guess> kinds, Guesses& guesses) {
  constexpr int kMostSteps = 3;
  const FitAxis axis{&Guess::smoothing, [](Guess& own, double value) { own.smoothing = value; }, -2,
                     2, 0.5};
  std::vector<Tried> best;
  for (int step = 0; step < kMostSteps; ++step) {
    const auto near = mapped(
        kinds, [&](const Guess& guess) { return joined({guess}, probesAround(guess, {axis}, 1)); });
    guesses.attempt(std::accumulate(near.begin(), near.end(), std::vector<Guess>(), joined<Guess>));
    best = mapped(near, [&](const auto& each) {
      const std::vector<Tried> tried = guesses.attempt(each);
      return bestOf(tried).clearlyBeats(tried.front(), kLeastWin) ? bestOf(tried) : tried.front();
    });
    kinds = mapped(best, &Tried::guess);
  }
  return best;
}

/// Under haze a wider PSF converges more slowly, and would lose by that alone. Preconditioning
/// cures that, unless the PSF suits the data too badly.
std::vector<Guess> withBestSolver(const std::vector<Guess>& kinds, Guesses& guesses) {
  const std::vector<Guess> preconditioned = mapped(kinds, [](Guess guess) {
    guess.isPreconditioned = guess.modality == Modality::Widefield;
    return guess;
  });
  const std::vector<Tried> tried = guesses.attempt(joined(kinds, preconditioned));
  return tabulated(std::ssize(kinds), [&](std::size_t i) {
    return tried[i].clearlyBeats(tried[i + kinds.size()], kSlightLoss) ? kinds[i]
                                                                       : preconditioned[i];
  });
}

/// A narrower PSF can explain any stack, and does so better where the wider one is not quite right.
/// But haze that is not there leaves a good part of a stack's contrast unexplained.
bool explainsMore(const Tried& narrower, const Tried& wider, double contrast, double leastShare) {
  return narrower.clearlyBeats(wider, kLeastWinIfMimicked) &&
         wider.error() - narrower.error() > leastShare * (contrast - narrower.error());
}

}  // namespace

FoundKind findKind(const OpenOptics& open, Guesses& guesses, double contrast) {
  std::vector<Guess> kinds = joined({open.stated()}, open.otherKinds(open.stated()));
  if (const std::vector<Guess> hazes = open.otherHazes(open.stated()); !hazes.empty()) {
    kinds.push_back(hazes.front());
  }
  const std::vector<Tried> tried = withBestSmoothing(withBestSolver(kinds, guesses), guesses);
  const Tried& asStated = tried.front();
  const Tried& shortHaze =
      kinds.back().hazeReach != open.stated().hazeReach ? tried.back() : asStated;
  Tried best = explainsMore(shortHaze, asStated, contrast, kShareOfFullHaze) ? shortHaze : asStated;
  for (const Tried& other : tried) {
    // An aberrated point scanner can pass for a disk, whose haze would then add to the result.
    const double least =
        other.guess.modality == Modality::Confocal ? kLeastWinIfMimicked : kSlightLoss;
    if (other.guess.modality != asStated.guess.modality &&
        explainsMore(other, asStated, contrast, kShareOfFullHaze) &&
        explainsMore(other, shortHaze, contrast, kShareOfShortHaze) &&
        other.clearlyBeats(best, least)) {
      best = other;
    }
  }
  return {asStated, withLongestHaze(best, open, guesses)};
}

Tried withLongestHaze(const Tried& found, const OpenOptics& open, Guesses& guesses) {
  if (found.guess.hazeReach == open.stated().hazeReach) {
    return found;
  }
  std::vector<Guess> longer = open.otherHazes(found.guess);
  std::erase_if(longer, [&](const Guess& each) { return each.hazeReach <= found.guess.hazeReach; });
  Tried longest = found;
  for (const Tried& other : guesses.attempt(withBestSolver(longer, guesses))) {
    longest = found.clearlyBeats(other, kSlightLoss) ? longest : other;
  }
  return longest;
}

}  // namespace limpid
