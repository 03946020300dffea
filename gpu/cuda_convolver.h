#pragma once

#include <array>

#include "core/solve/convolver.h"
#include "gpu/runtime.h"

namespace limpid::gpu {

/// The memory side of a convolver on a GPU. Volumes travel through two small pinned buffers, one
/// being filled while the other is emptied: pinning a whole volume takes longer than sending it.
class CudaConvolver : public Convolver {
 public:
  CudaConvolver(int device, Index3 grid);

  Buffer allocate(std::int64_t bytes) final { return stream_.allocate(bytes); }
  Buffer upload(const Volume& volume, std::int64_t rowLength) final;
  void download(const float* from, Index3 origin, float factor, Volume& part) final;
  Fraction<double> download(const Fraction<double>* sums) final;

 protected:
  const Stream& stream() const { return stream_; }
  Int3 grid() const { return grid_; }

  /// Kernels add to a pass's sums.
  void clearSums(const Pass& pass) const;

 private:
  struct Staging {
    PinnedMemory memory;
    std::int64_t bytes = 0;
    Event idle;
  };

  /// The buffer for the `chunk`th part of a transfer, once the GPU has finished with it.
  Staging& staging(std::int64_t chunk, std::int64_t bytes);

  Stream stream_;
  Int3 grid_;
  std::array<Staging, 2> staging_;
};

}  // namespace limpid::gpu
