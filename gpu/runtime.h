#pragma once

// Owners of the CUDA runtime's resources. Failures are exceptions; destructors never throw.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/device/convolver.h"

namespace limpid::gpu {

/// Throws Error, or OutOfMemory, saying that the GPU failed while `doing` something.
void check(cudaError_t status, const char* doing);

/// Call after each kernel launch.
void checkLaunch(const char* kernel);

template <class Handle, cudaError_t (*Destroy)(Handle)>
struct Destroyer {
  void operator()(Handle handle) const noexcept { Destroy(handle); }
};

using Event = std::unique_ptr<CUevent_st, Destroyer<cudaEvent_t, cudaEventDestroy>>;
using PinnedMemory = std::unique_ptr<void, Destroyer<void*, cudaFreeHost>>;

Event makeEvent();
PinnedMemory allocatePinned(std::int64_t bytes);

/// An ordered queue of work on one GPU.
class Stream {
 public:
  explicit Stream(int device);

  /// Also makes its device current, since the calling thread may have changed.
  cudaStream_t get() const;

  /// Null unless `volume` resides on this stream's GPU.
  const Resident* residentHere(const Volume& volume) const {
    const Resident* resident = volume.resident();
    return resident && resident->residence->gpu() == device_ ? resident : nullptr;
  }

  void wait() const;
  Buffer allocate(std::int64_t bytes) const;

 private:
  int device_;
  std::unique_ptr<CUstream_st, Destroyer<cudaStream_t, cudaStreamDestroy>> stream_;
};

}  // namespace limpid::gpu
