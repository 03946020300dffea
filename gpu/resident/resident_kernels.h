#pragma once

#include <cuda_runtime_api.h>

#include "core/camera/tallies.h"
#include "core/image/strided.h"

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
  const Box* boxes = nullptr;
  Tally* tallies = nullptr;
  unsigned count = 0;
  cudaStream_t stream = nullptr;
};

void launchScan(const Scan<RangeTally>& scan);
void launchScan(const Scan<TopTally>& scan, TopBands top);
void launchScan(const Scan<LightTally>& scan, double background);
void launchScan(const Scan<NoiseTally>& scan);

}  // namespace limpid::gpu
