#pragma once

#include "core/device/convolver.h"
#include "gpu/staging.h"

namespace limpid::gpu {

/// The memory side of a convolver on a GPU.
class CudaConvolver : public Convolver {
 public:
  CudaConvolver(int device, Index3 grid);

  Buffer allocate(std::int64_t bytes) final { return stream_.allocate(bytes); }
  Buffer upload(const Volume& volume, std::int64_t rowLength) final;
  void download(const float* from, Index3 origin, Scaling scaling, Volume& part) final;
  Fraction<double> download(const Fraction<double>* sums) final;
  void find(const PenaltySlopes& slopes) final;
  void runOnCells(const CellStep& step) final;

 protected:
  const Stream& stream() const { return stream_; }
  Int3 grid() const { return grid_; }

  /// Kernels add to a pass's sums.
  void clearSums(const Pass& pass) const;

 private:
  Stream stream_;
  Int3 grid_;
  Staging staging_;
};

}  // namespace limpid::gpu
