#pragma once

#include "core/quality/held_out/held_out.h"

namespace limpid {

struct FoundRegularisers {
  std::vector<Regulariser> regularisers;
  HeldOutScore least;  ///< The best of all trials.
  int trials = 0;
  bool overrulesScore = false;  ///< The weights are lower than it favours, to keep fine detail.
};

/// Of the regularisers whose settled estimates tie in predicting the held-out pixels, the
/// smoothest. Its work is bounded by counts and not by time, so every machine takes the same path.
FoundRegularisers searchRegularisers(HeldOut& heldOut, double lift, const Observer& observer);

/// Total variation of a weight that usually suits so much light.
std::vector<Regulariser> likelyRegularisers(const Levels& levels);

/// By one step of the search.
std::vector<Regulariser> weakened(std::vector<Regulariser> terms);

}  // namespace limpid
