#pragma once

#include <cuda_runtime_api.h>

#include "core/ops/operations.h"

namespace limpid::gpu {

constexpr int tilesOf(int length, int tile) {
  return (length + tile - 1) / tile;
}

void launchFill(const DeviceVolume& to, const Formula& formula, cudaStream_t stream);

/// A LineFilter whose tables are on the GPU.
struct LineTables {
  const float* weights = nullptr;
  const int* sources = nullptr;
  int taps = 0;
};

void launchFilter(const DeviceVolume& from, const DeviceVolume& to, int axis, LineTables alongAxis,
                  LineTables alongX, cudaStream_t stream);

void launchProjection(const DeviceVolume& from, const DeviceVolume& to, int axis, Projection kind,
                      cudaStream_t stream);

struct CorrelationJob {
  Window reference;
  const Window* others = nullptr;
  int images = 0;
  Int3 extent;
  Moments* parts = nullptr;  ///< Receives partCount(), the image varying fastest.

  /// Each block leaves a part for the host to add, so the sums repeat to the bit.
  int partCount() const;
};

void launchCorrelation(const CorrelationJob& job, cudaStream_t stream);

}  // namespace limpid::gpu
