#pragma once

// These steer Auto and the report. A recipe holds what Auto chose, and so needs none of them.

#include "core/job/parameters.h"

namespace limpid::parameters {

inline constexpr Number kGain{
    {"gain", "The camera's counts for each photon. If not given, it is fitted to the noise."},
    1e-12,
    1e12};
inline constexpr Number kSeed{
    {"seed", "Decides how photons are split; the same seed gives the same answer."}, 0, 2147483647};

}  // namespace limpid::parameters
