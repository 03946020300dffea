#pragma once

#include <cuda_runtime_api.h>

#include "core/device/convolver.h"

namespace limpid::gpu {

void launchPenalty(const PenaltySlopes& slopes, cudaStream_t stream);

}  // namespace limpid::gpu
