#include "core/solve/make_penalty.h"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace limpid {
namespace {

Triple<float> finenessOf(const VoxelSize& voxelSize, const Plan& plan) {
  // A side that nobody stated is taken to be as fine as the finest one.
  double finest = std::numeric_limits<double>::max();
  for (const int axis : kAxes) {
    finest = std::min(finest, voxelSize[axis].value_or(finest));
  }
  Triple<float> fineness;
  for (const int axis : kAxes) {
    const bool flat = plan.boundary == Boundary::Open && plan.transform.grid[axis] == 1;
    fineness[axis] = flat ? 0 : finest / voxelSize[axis].value_or(finest);
  }
  return fineness;
}

}  // namespace

Penalty makePenalty(const std::vector<Regulariser>& terms, const VoxelSize& voxelSize,
                    const Plan& plan) {
  if (terms.size() > kMostRegularisers) {
    throw std::logic_error("The settings were not validated.");
  }
  Penalty penalty;
  for (const Regulariser& term : terms) {
    if (term.weight > 0) {
      penalty.add(static_cast<int>(&regulariserKind(term.kind) - regulariserKinds().data()),
                  static_cast<float>(term.weight), static_cast<float>(term.p),
                  finenessOf(voxelSize, plan));
    }
  }
  return penalty;
}

}  // namespace limpid
