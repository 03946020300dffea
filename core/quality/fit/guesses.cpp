#include "core/quality/fit/guesses.h"

#include <algorithm>
#include <array>

#include "core/base/mapped.h"

namespace limpid {
namespace {

Guess moved(Guess guess, const FitAxis& axis, double offset) {
  if (offset != 0) {
    axis.set(guess, std::clamp(axis.get(guess) + offset, axis.least, axis.most));
  }
  return guess;
}

/// Too wide a PSF raises the error far more steeply than too narrow a one, which would push the
/// lowest point of a parabola away from it.
double riseOf(const Tried& tried, const Tried& from) {
  constexpr double kSteep = 0.01;
  return std::asinh((tried.error() / from.error() - 1) / kSteep);
}

/// To both sides, or twice to the one that has room.
std::array<double, 2> offsetsAlong(const FitAxis& axis, double at, double step) {
  step = std::min(step, (axis.most - axis.least) / 3);
  return at - step < axis.least  ? std::array{step, 2 * step}
         : at + step > axis.most ? std::array{-step, -2 * step}
                                 : std::array{-step, step};
}

/// Where a parabola through (0, 0) and two more points is lowest, no more than a step beyond them.
double lowestPoint(std::array<double, 2> offsets, std::array<double, 2> rises) {
  const auto [a, b] = offsets;
  const double bend = (rises[1] / b - rises[0] / a) / (b - a);
  const double slope = rises[0] / a - bend * a;
  if (!std::isfinite(bend) || bend <= 0) {
    return std::min(rises[0], rises[1]) >= 0 ? 0 : rises[0] < rises[1] ? 1.5 * a : 1.5 * b;
  }
  return std::clamp(-slope / (2 * bend), std::min({a, b, 0.0}) - std::abs(a),
                    std::max({a, b, 0.0}) + std::abs(a));
}

}  // namespace

Tried bestOf(const std::vector<Tried>& tried) {
  return *std::ranges::min_element(tried, {}, &Tried::error);
}

std::vector<Guess> probesAround(const Guess& from, const FitAxes& axes, double stride) {
  std::vector<Guess> guesses;
  for (const FitAxis& axis : axes) {
    for (const double offset : offsetsAlong(axis, axis.get(from), stride * axis.step)) {
      guesses.push_back(moved(from, axis, offset));
    }
  }
  return guesses;
}

std::vector<Tried> Guesses::attempt(const std::vector<Guess>& guesses) {
  std::vector<Guess> fresh;
  for (const Guess& guess : guesses) {
    if (std::ranges::count(known_, guess, &Tried::guess) + std::ranges::count(fresh, guess) == 0) {
      fresh.push_back(guess);
    }
  }
  const auto scores = trials_.score(mapped(fresh, [&](const Guess& guess) {
    return PsfGuess{open_.toFitted(guess), guess.smoothing, guess.isPreconditioned};
  }));
  for (std::size_t i = 0; i < fresh.size(); ++i) {
    known_.push_back({fresh[i], scores[i]});
  }
  return mapped(guesses, [&](const Guess& guess) {
    return *std::ranges::find(known_, guess, &Tried::guess);
  });
}

// Where axes stand in for each other the whole step goes too far, so half of it is tried too.
Tried Guesses::refined(const Tried& from, const FitAxes& axes, double stride) {
  const std::vector<Tried> around = attempt(probesAround(from.guess, axes, stride));
  Guess whole = from.guess;
  Guess half = from.guess;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const FitAxis& axis = axes[i];
    const double offset =
        lowestPoint(offsetsAlong(axis, axis.get(from.guess), stride * axis.step),
                    {riseOf(around[2 * i], from), riseOf(around[2 * i + 1], from)});
    whole = moved(whole, axis, offset);
    half = moved(half, axis, offset / 2);
  }
  return bestOf(joined(attempt({from.guess, whole, half}), around));
}

}  // namespace limpid
