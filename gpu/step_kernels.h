#pragma once

#include <cuda_runtime_api.h>

#include "core/device/convolver.h"

namespace limpid::gpu {

/// A volume of the grid's extent whose rows are `pitch` floats apart; `pitch` is even.
struct Signal {
  float* voxels = nullptr;
  Int3 grid;
  int pitch = 0;
};

/// Runs the pass's step in place. Of the `written` rows, those beyond the pass's own become zero.
void runStep(const Pass& pass, const Signal& signal, Rows written, cudaStream_t stream);

void runCellStep(const CellStep& step, cudaStream_t stream);

}  // namespace limpid::gpu
