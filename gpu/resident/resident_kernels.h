#pragma once

#include <cuda_runtime_api.h>

#include "core/camera/scans.h"

namespace limpid::gpu {

// As Residence and CameraScans describe them. All pointers are to the GPU's memory.

void copySamples(const Strided& from, const Strided& to, double offset, cudaStream_t stream);
void leaveOutPixels(const Strided& floats, const std::int64_t* pixels, std::int64_t count,
                    cudaStream_t stream);
void scaleLight(const Strided& floats, const float* factors, float background, float ceiling,
                cudaStream_t stream);

template <class Tally>
struct Scan {
  Strided frame;
  const Stretch* stretches = nullptr;  ///< Along x, then y, then z.
  Index3 counts;
  Tally* tallies = nullptr;
  cudaStream_t stream = nullptr;
};

void launchScan(const Scan<RangeTally>& scan);
void launchScan(const Scan<TopTally>& scan, TopBands top);
void launchScan(const Scan<LightTally>& scan, double background);
void launchScan(const Scan<NoiseTally>& scan);

/// Writes the blocks of so many tallies by their level, which is infinite for those of no use.
/// `levels` is room to work in.
void sortBlocks(const NoiseTally* tallies, std::int64_t count, Index3 block, double ceiling,
                double* levels, NoiseBlock* sorted, cudaStream_t stream);

}  // namespace limpid::gpu
