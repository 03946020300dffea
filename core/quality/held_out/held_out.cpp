#include "core/quality/held_out/held_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/device/formulas/lanes.h"

namespace limpid {
namespace {

double unexplainedIn(const Excerpt& excerpt, const Volume& predicted) {
  const Volume& counts = *excerpt.training.voxels;
  const double background = excerpt.training.levels.background;
  double squares = 0;
  double solved = 0;
  forEachIndex({1, excerpt.extent.y, excerpt.extent.z}, [&](Index3 row) {
    const float* recorded = &counts.voxels()[linearIndex(row, counts.extent())];
    const float* light = &predicted.voxels()[linearIndex(row, excerpt.extent)];
    for (std::int64_t x = 0; x < excerpt.extent.x; ++x) {
      if (const double miss = recorded[x] - background - light[x]; std::isfinite(miss)) {
        squares += miss * miss;
        ++solved;
      }
    }
  });
  return squares / std::max(solved, 1.0) / excerpt.mostNoiseVariance;
}

/// Of `term(index)`, for the voxels of `estimate` that lie within the excerpt's `extent`.
Fraction<double> sumOver(Index3 extent, const Volume& estimate, const auto& term) {
  Fraction<double> sum;
  forEachIndex({1, extent.y, extent.z}, [&](Index3 row) {
    const std::int64_t first = linearIndex(row, estimate.extent());
    for (std::int64_t x = 0; x < extent.x; ++x) {
      sum += term(first + x);
    }
  });
  return sum;
}

}  // namespace

HeldOut::HeldOut(const std::shared_ptr<const Backend>& backend, std::vector<Excerpt> excerpts)
    : onCpu_(backend->id() == "cpu") {
  for (Excerpt& excerpt : excerpts) {
    parts_.push_back({std::move(excerpt), RegionRun(backend)});
  }
}

void HeldOut::useBlur(const std::shared_ptr<const Blur>& blur) {
  for (Part& part : parts_) {
    part.excerpt.training.blur = blur;
  }
}

// One region leaves a GPU half idle. On the CPU it already takes every core.
void HeldOut::forEachPart(const std::function<void(std::size_t)>& work) {
  if (onCpu_ || parts_.size() == 1) {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      work(index);
    }
  } else {
    parallelFor(std::ssize(parts_), work);
  }
}

void HeldOut::start(const SolverSettings& settings, const Estimates& from) {
  forEachPart([&](std::size_t index) {
    SolveProblem problem = parts_[index].excerpt.training;
    problem.settings.solver = settings;
    problem.settings.solver.boundary = Boundary::Periodic;
    problem.earlierEstimate = from.empty() ? nullptr : from[index];
    parts_[index].run.start(problem);
  });
}

void HeldOut::iterateTo(int iteration, const std::stop_token& stop) {
  forEachPart([&](std::size_t index) { parts_[index].run.iterateTo(iteration, {stop}); });
}

HeldOutScore HeldOut::score() {
  constexpr std::int64_t kPatchSide = 8;
  HeldOutScore score{std::vector<std::vector<double>>(parts_.size())};
  std::vector<double> unexplained(parts_.size());
  forEachPart([&](std::size_t index) {
    const Excerpt& excerpt = parts_[index].excerpt;
    const Volume predicted = parts_[index].run.blurredEstimate(wholeBox(excerpt.extent));
    const std::int64_t across = excerpt.extent.x / kPatchSide + 1;
    std::vector<double>& patches = score.excerpts[index];
    patches.resize(across * (excerpt.extent.y / kPatchSide + 1));
    for (const auto& [at, light] : excerpt.held) {
      const double miss = predicted[at] - light;
      patches[at.y / kPatchSide * across + at.x / kPatchSide] += miss * miss;
    }
    unexplained[index] = unexplainedIn(excerpt, predicted);
  });
  score.unexplained = std::reduce(unexplained.begin(), unexplained.end()) / std::ssize(unexplained);
  return score;
}

HeldOut::Estimates HeldOut::estimates() {
  Estimates estimates(parts_.size());
  forEachPart([&](std::size_t index) {
    Part& part = parts_[index];
    estimates[index] = std::make_shared<Volume>(
        part.run.estimate(wholeBox(part.excerpt.training.voxels->extent())));
  });
  return estimates;
}

double HeldOut::changeBetween(const Estimates& before, const Estimates& after) const {
  double most = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Fraction<double> squares =
        sumOver(parts_[i].excerpt.extent, *after[i], [&](std::int64_t voxel) {
          const double value = after[i]->voxels()[voxel];
          const double change = value - before[i]->voxels()[voxel];
          return Fraction<double>{change * change, value * value};
        });
    most = std::max(most, std::sqrt(squares.numerator / (squares.denominator + 1e-30)));
  }
  return most;
}

double HeldOut::progressOf(const Estimates& other, const Estimates& before,
                           const Estimates& after) const {
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Fraction<double> along =
        sumOver(parts_[i].excerpt.extent, *after[i], [&](std::int64_t voxel) {
          const double start = before[i]->voxels()[voxel];
          const double way = after[i]->voxels()[voxel] - start;
          return Fraction<double>{(other[i]->voxels()[voxel] - start) * way, way * way};
        });
    least = std::min(least, along.numerator / (along.denominator + 1e-30));
  }
  return least;
}

}  // namespace limpid
