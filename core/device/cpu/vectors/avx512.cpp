#include "core/device/cpu/vectors/vector_kernels.h"

namespace limpid {

const LineKernels& avx512LineKernels() {
  static constexpr vectors::Kernels<16> kKernels("AVX-512");
  return kKernels;
}

}  // namespace limpid
