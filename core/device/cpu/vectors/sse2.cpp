#include "core/device/cpu/vectors/vector_kernels.h"

namespace limpid {

const LineKernels& sse2LineKernels() {
  static constexpr vectors::Kernels<4> kKernels("SSE2");
  return kKernels;
}

}  // namespace limpid
