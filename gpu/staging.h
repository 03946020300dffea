#pragma once

#include <array>

#include "gpu/runtime.h"

namespace limpid::gpu {

/// Two small pinned buffers that volumes travel through, one being filled while the other is
/// emptied: pinning a whole volume takes longer than sending it.
class Staging {
 public:
  static constexpr std::int64_t kChunkBytes = std::int64_t{32} << 20;

  /// The GPU that will use them must be current.
  Staging();

  /// The buffer for the `chunk`th part of a transfer, once the GPU has finished with it.
  void* acquire(std::int64_t chunk, std::int64_t bytes);

  /// That buffer is the GPU's until the work that is now in `stream` is done.
  void lend(std::int64_t chunk, const Stream& stream) const;

 private:
  struct Slot {
    PinnedMemory memory;
    std::int64_t bytes = 0;
    Event idle;
  };

  std::array<Slot, 2> slots_;
};

}  // namespace limpid::gpu
