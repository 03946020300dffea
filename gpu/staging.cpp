#include "gpu/staging.h"

namespace limpid::gpu {

Staging::Staging() : slots_{Slot{.idle = makeEvent()}, Slot{.idle = makeEvent()}} {}

void* Staging::acquire(std::int64_t chunk, std::int64_t bytes) {
  Slot& slot = slots_[chunk % 2];
  check(cudaEventSynchronize(slot.idle.get()), "transferring voxels");
  if (slot.bytes < bytes) {
    slot.memory = allocatePinned(bytes);
    slot.bytes = bytes;
  }
  return slot.memory.get();
}

void Staging::lend(std::int64_t chunk, const Stream& stream) const {
  check(cudaEventRecord(slots_[chunk % 2].idle.get(), stream.get()), "transferring voxels");
}

}  // namespace limpid::gpu
