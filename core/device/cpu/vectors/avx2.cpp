#include "core/device/cpu/vectors/vector_kernels.h"

namespace limpid {

const LineKernels& avx2LineKernels() {
  static constexpr vectors::Kernels<8> kKernels("AVX2");
  return kKernels;
}

}  // namespace limpid
