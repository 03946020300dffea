#include "core/base/platform_heap.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace limpid {

void returnFreedMemoryAtOnce() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
#endif
}

}  // namespace limpid
