#include "tests/support/oracle.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

using Vector = std::vector<double>;

class Oracle {
 public:
  explicit Oracle(const Problem& problem)
      : problem_(problem), periodic_(problem.settings.boundary == Boundary::Periodic) {
    const Index3 margin = periodic_ ? Index3() : problem.psf.extent();
    unknowns_ = {Index3() - margin, problem.data.extent() + margin + margin};
    forEachIndex(problem.data.extent(), [&](Index3 at) {
      if (const double value = problem.data.valueAt(at); std::isfinite(value)) {
        light_.push_back(std::max(value - problem.background, 0.0));
        addMeasurement(at, value);
      }
    });
    sensitivity_ = adjoint(weights_);
  }

  Volume solve() const {
    const double scale = std::reduce(light_.begin(), light_.end()) / std::ssize(light_);
    Vector x(sensitivity_.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = seen(i) ? 1 : 0;
    }
    Vector previous = x;
    Vector change(x.size());
    Vector changeBefore(x.size());
    for (int k = 0; k < problem_.iterations; ++k) {
      const double momentum = momentumAt(k, change, changeBefore);
      Vector v(x.size());
      for (std::size_t i = 0; i < x.size(); ++i) {
        v[i] = std::max(x[i] + momentum * (x[i] - previous[i]), x[i] / 10);
        v[i] = seen(i) ? std::max(v[i], problem_.settings.lift.value_or(0)) : 0;
      }
      previous = x;
      x = update(v, scale, k);
      changeBefore = change;
      std::ranges::transform(x, v, change.begin(), std::minus());
    }
    return makeVolume(problem_.data.extent(), [&](Index3 at) { return x[indexOf(at)] * scale; });
  }

 private:
  struct Entry {
    std::size_t row;
    std::size_t column;
    double value;
  };

  std::size_t indexOf(Index3 at) const {
    for (const int axis : kAxes) {
      at[axis] = wrapIndex(at[axis] - unknowns_.origin[axis], unknowns_.extent[axis]);
    }
    return linearIndex(at, unknowns_.extent);
  }

  double noiseFloor() const { return problem_.noiseFloor.value_or(problem_.background); }

  bool seen(std::size_t index) const { return sensitivity_[index] > 1e-4; }

  void addMeasurement(Index3 at, double value) {
    const Index3 taps = problem_.psf.extent();
    forEachIndex(taps, [&](Index3 tap) {
      const Index3 source = at - tap + Index3{taps.x / 2, taps.y / 2, taps.z / 2};
      blur_.push_back({counts_.size(), indexOf(source), problem_.psf[tap]});
    });
    const double ceiling = problem_.ceiling.value_or(INFINITY);
    places_.push_back(at);
    weights_.push_back(value < ceiling ? 1 : 0.02);
    counts_.push_back(std::max(std::min(value, ceiling) - problem_.background + noiseFloor(), 0.0));
  }

  Vector adjoint(const Vector& measured) const {
    Vector result(voxelCount(unknowns_.extent));
    for (const Entry& entry : blur_) {
      result[entry.column] += entry.value * measured[entry.row];
    }
    return result;
  }

  double momentumAt(int k, const Vector& change, const Vector& changeBefore) const {
    if (k < 2 || accelerationOf(problem_.settings) == Acceleration::None) {
      return 0;
    }
    if (problem_.settings.acceleration != Acceleration::Biggs) {
      return (k - 1.0) / (k + 2.0);
    }
    const auto withBefore = [&](const Vector& other) {
      return std::inner_product(other.begin(), other.end(), changeBefore.begin(), 0.0);
    };
    return std::clamp(withBefore(change) / withBefore(changeBefore), 0.0, 1.0);
  }

  /// How much a measurement at `from` counts for the local mean of the cell `cell`.
  static double smoothing(Index3 from, Index3 cell) {
    constexpr std::array kBinomial{70, 56, 28, 8, 1};
    double weight = 1;
    for (const int axis : kAxes) {
      const std::int64_t apart = std::abs(from[axis] / 4 - cell[axis]);
      weight *= apart < 5 ? kBinomial[apart] : 0;
    }
    return weight;
  }

  /// `ratio` is times the measurements' weights.
  Vector localMeanOf(const Vector& ratio, const Vector& model) const {
    Index3 cells = problem_.data.extent() + Index3{3, 3, 3};
    cells = {cells.x / 4, cells.y / 4, cells.z / 4};
    Vector means(ratio.size());
    forEachIndex(cells, [&](Index3 cell) {
      double light = 0;
      double modelled = 0;
      for (std::size_t i = 0; i < ratio.size(); ++i) {
        light += smoothing(places_[i], cell) * model[i] * ratio[i];
        modelled += smoothing(places_[i], cell) * model[i] * weights_[i];
      }
      for (std::size_t i = 0; i < ratio.size(); ++i) {
        double tent = 1;
        for (const int axis : kAxes) {
          const double place = std::clamp((places_[i][axis] - 1.5) / 4, 0.0, cells[axis] - 1.0);
          tent *= std::max(1 - std::abs(place - cell[axis]), 0.0);
        }
        means[i] += tent * light / modelled;
      }
    });
    return means;
  }

  Vector update(const Vector& v, double scale, int k) const {
    Vector model(counts_.size(), noiseFloor() / scale);
    for (const Entry& entry : blur_) {
      model[entry.row] += entry.value * v[entry.column];
    }
    Vector ratio(model.size());
    for (std::size_t i = 0; i < ratio.size(); ++i) {
      ratio[i] = counts_[i] / scale / std::max(model[i], 1e-6);
      ratio[i] = weights_[i] == 1 ? ratio[i] : weights_[i] * std::max(ratio[i], 1.0);
    }
    const double elapsed = 1.0 * k / problem_.settings.preconditionedIterations;
    const bool gains =
        problem_.settings.acceleration == Acceleration::Preconditioned && elapsed < 1;
    const double gain = gains ? std::pow(problem_.mostGain, std::min(2 - 2 * elapsed, 1.0)) : 1;
    if (gains) {
      const Vector mean = localMeanOf(ratio, model);
      for (std::size_t i = 0; i < ratio.size(); ++i) {
        ratio[i] = weights_[i] * mean[i] + gain * (ratio[i] - weights_[i] * mean[i]);
      }
    }
    Vector x = adjoint(ratio);
    Vector a(x.size());
    Vector b = sensitivity_;
    forEachIndex(unknowns_.extent, [&](Index3 at) {
      addEdges(at + unknowns_.origin, v, std::pow(gain, std::min(elapsed / 0.45, 1.0)), a, b);
    });
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double e = v[i] * std::max(x[i], 0.0);
      x[i] = !seen(i)    ? 0
             : a[i] == 0 ? e / b[i]
                         : (std::sqrt(b[i] * b[i] + 4 * a[i] * e) - b[i]) / (2 * a[i]);
      const double most = 1 + 20 / std::pow(k + 1, 1.5);
      x[i] = gains ? std::clamp(x[i], v[i] / most, v[i] * most) : x[i];
    }
    return x;
  }

  void addEdges(Index3 at, const Vector& v, double gain, Vector& a, Vector& b) const {
    const VoxelSize& size = problem_.voxelSize;
    const std::size_t from = indexOf(at);
    std::vector<std::pair<std::size_t, double>> edges;
    double squaredLength = 0.01 * 0.01;
    for (const int axis : kAxes) {
      Index3 next = at;
      ++next[axis];
      if (const std::size_t to = indexOf(next); seen(from) && seen(to)) {
        const double fineness = std::min({*size.x, *size.y, *size.z}) / *size[axis];
        squaredLength += std::pow(fineness * (v[to] - v[from]), 2);
        edges.emplace_back(to, fineness);
      }
    }
    for (const Regulariser& term : problem_.settings.regularisers) {
      for (const auto& [to, fineness] : edges) {
        const double w =
            gain * term.weight * fineness * fineness * std::pow(squaredLength, term.p / 2 - 1);
        for (const std::size_t end : {from, to}) {
          a[end] += 2 * w;
          b[end] -= w * (v[from] + v[to]);
        }
      }
    }
  }

  const Problem& problem_;
  bool periodic_;
  Box unknowns_;
  std::vector<Entry> blur_;
  std::vector<Index3> places_;
  Vector counts_;
  Vector weights_;
  Vector light_;
  Vector sensitivity_;
};

}  // namespace

Volume solveWithOracle(const Problem& problem) {
  return Oracle(problem).solve();
}

}  // namespace limpid::test
