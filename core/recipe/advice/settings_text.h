#pragma once

#include <span>
#include <string>

#include "core/image/stack.h"
#include "core/solve/settings.h"

namespace limpid {

inline bool isTotalVariation(const Regulariser& term) {
  return term.kind == "pnorm" && term.p == 1;
}

/// "Channel 2 (GFP)".
std::string nameOfChannel(const StackInfo& stack, std::int64_t channel);

/// "TV 0.002, Hessian 0.001"; "no regulariser".
std::string describeRegularisers(std::span<const Regulariser> terms);

/// "20 iterations, TV 0.002".
std::string describeSettings(MethodKind method, int iterations, const SolverSettings& solver);

}  // namespace limpid
