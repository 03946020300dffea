#include "core/device/cpu/line_kernels.h"

#ifdef _MSC_VER
#include <isa_availability.h>

extern "C" int __isa_available;
#endif

namespace limpid {

std::vector<const LineKernels*> usableLineKernels() {
#ifdef _MSC_VER
  const bool avx2 = __isa_available >= __ISA_AVAILABLE_AVX2;
  const bool avx512 = __isa_available >= __ISA_AVAILABLE_AVX512;
#else
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f");
#endif
  std::vector usable{&sse2LineKernels()};
  if (avx2) {
    usable.push_back(&avx2LineKernels());
  }
  if (avx512) {
    usable.push_back(&avx512LineKernels());
  }
  return usable;
}

const LineKernels& lineKernels() {
  static const LineKernels& widest = *usableLineKernels().back();
  return widest;
}

}  // namespace limpid
