#pragma once

#include "core/base/platform.h"

namespace limpid {

/// This thread's working memory, aligned to a cache line. It stays valid until the thread asks
/// again.
inline float* scratchFloats(std::int64_t count) {
  thread_local HostMemory memory;
  thread_local std::int64_t capacity = 0;
  if (count > capacity) {
    memory = allocateHostMemory(count * std::int64_t{sizeof(float)});
    capacity = count;
  }
  return reinterpret_cast<float*>(memory.get());
}

}  // namespace limpid
