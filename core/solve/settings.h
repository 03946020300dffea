#pragma once

#include <algorithm>
#include <vector>

namespace limpid {

enum class Acceleration { Momentum, Biggs, None };

enum class Boundary {
  Open,     ///< The sample goes on outside the stack, and is estimated there too.
  Periodic  ///< Opposite faces of the stack touch.
};

/// The penalty weight * (|grad x|^2 + eps^2)^(p/2) / p. Total variation is p = 1.
struct PNorm {
  double p = 1;
  double weight = 0;

  bool operator==(const PNorm&) const = default;
};

inline constexpr int kMostRegularisers = 8;

/// What decides the path that the iterations take.
struct SolverSettings {
  Acceleration acceleration = Acceleration::Momentum;
  Boundary boundary = Boundary::Open;
  std::vector<PNorm> regularisers;
  bool skipSaturated = false;  ///< Treat saturated voxels as not measured.

  bool operator==(const SolverSettings&) const = default;
};

inline bool isRegularised(const SolverSettings& settings) {
  return std::ranges::any_of(settings.regularisers, [](PNorm term) { return term.weight > 0; });
}

}  // namespace limpid
