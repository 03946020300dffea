#pragma once

#include "gpu/runtime.h"

namespace limpid::gpu {

/// cuFFT's unnormalised 3D transforms of a real grid, both ways, with one work area between them.
/// In place, rows are padded to 2 (x / 2 + 1) floats.
class CufftPlans {
 public:
  CufftPlans(Index3 grid, const Stream& stream);

  static std::int64_t frequencies(Index3 grid) { return (grid.x / 2 + 1) * grid.y * grid.z; }
  static std::int64_t spectrumBytes(Index3 grid) { return frequencies(grid) * 8; }

  void forward(float* voxels, float2* spectrum) const;

  /// Overwrites the spectrum as well.
  void inverse(float2* spectrum, float* voxels) const;

 private:
  class Handle {
   public:
    Handle();
    ~Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    int get() const { return plan_; }

   private:
    int plan_ = 0;
  };

  Buffer workArea_;
  Handle forward_;
  Handle inverse_;
};

}  // namespace limpid::gpu
