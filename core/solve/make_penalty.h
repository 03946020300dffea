#pragma once

#include "core/device/formulas/penalty.h"
#include "core/solve/plan.h"

namespace limpid {

Penalty makePenalty(const std::vector<Regulariser>& terms, const VoxelSize& voxelSize,
                    const Plan& plan);

}  // namespace limpid
