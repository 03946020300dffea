#pragma once

#include <cstdint>

#include "core/device/formulas/lanes.h"

namespace limpid {

inline constexpr int kFloatsInCacheLine = 16;

/// Asks for values that will be needed soon, so that memory works while the processor does.
LIMPID_INLINE void prefetch([[maybe_unused]] const float* first,
                            [[maybe_unused]] std::int64_t count) {
#ifdef __GNUC__
  for (std::int64_t i = 0; i < count; i += kFloatsInCacheLine) {
    __builtin_prefetch(first + i, 0, 2);
  }
#endif
}

/// Runs of floats to ask for a few at a time. Asking for many at once stalls the processor.
struct Upcoming {
  const float* first = nullptr;
  std::int64_t length = 0;
  std::int64_t runs = 0;
  std::int64_t pitch = 0;
  std::int64_t asked = 0;

  LIMPID_INLINE void askFor(int floats) {
    if (runs > 0) {
      prefetch(first + asked, floats);
      asked += floats;
      if (asked >= length) {
        asked = 0;
        first += --runs > 0 ? pitch : 0;
      }
    }
  }
};

}  // namespace limpid
