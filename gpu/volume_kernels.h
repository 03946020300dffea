#pragma once

#include <cuda_runtime_api.h>

#include "core/device/convolver.h"

namespace limpid::gpu {

/// Some rows of a box of `extent` that starts at `from`, scaled and packed densely.
struct Gather {
  const float* from = nullptr;
  Int3 grid;
  Int3 extent;
  std::int64_t firstRow = 0;
  int rows = 0;
  Scaling scaling;
  float* to = nullptr;
};

void gatherRows(const Gather& gather, cudaStream_t stream);

/// What is made of each of `count` samples replaces, or is added to, the one in `to`.
struct Terms {
  const float2* from = nullptr;
  float2* to = nullptr;
  std::int64_t count = 0;
  bool adds = false;
};

/// By the OTF, or its conjugate.
void multiplySpectra(const Terms& terms, const float2* otf, bool conjugate, cudaStream_t stream);

/// By one weight for each of `planes`.
void weighPlanes(const Terms& terms, const float* weights, int planes, cudaStream_t stream);

}  // namespace limpid::gpu
