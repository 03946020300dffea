#pragma once

// Everything in this folder is a template on the vector's width, and calls only what is inlined.
// Otherwise the linker could give an old processor a copy that was compiled for a new one.

#include <cstddef>
#include <utility>

#include "core/device/formulas/butterflies.h"

namespace limpid::vectors {

#ifdef __GNUC__
template <int Width>
struct VectorOf {
  using Type [[gnu::vector_size(4 * Width), gnu::may_alias]] = float;
};

template <int Width>
using Floats = typename VectorOf<Width>::Type;
#else
/// Visual C++ has no vector types, and is left to vectorise these loops.
template <int Width>
struct Floats : Lanes<Width> {
  static Floats each(const auto& formula) { return {eachLane<Width>(formula)}; }
  friend Floats operator-(const Floats& a) { return a * -1.0F; }
  friend Floats operator+(const Floats& a, const Floats& b) {
    return each([&](int i) { return a[i] + b[i]; });
  }
  friend Floats operator-(const Floats& a, const Floats& b) {
    return each([&](int i) { return a[i] - b[i]; });
  }
  friend Floats operator*(const Floats& a, const Floats& b) {
    return each([&](int i) { return a[i] * b[i]; });
  }
  friend Floats operator*(const Floats& a, float b) {
    return each([&](int i) { return a[i] * b; });
  }
};
#endif

template <int Width>
using Sample = fft::ComplexOf<Floats<Width>>;

/// Which lane of two vectors goes to `lane` of one of them, in the round of a transposition that
/// pairs rows `distance` apart. The rounds within four lanes are those that x86 does in one step.
consteval int sourceLane(int width, int distance, bool second, int lane) {
  if (distance < 4) {
    return lane % 2 * width + lane / 4 * 4 + lane % 4 / 2 + (second ? 2 : 0);
  }
  return ((lane & distance) != 0 ? width + lane - distance : lane) + (second ? distance : 0);
}

template <int Width, int Distance, bool Second, int... Lane>
LIMPID_INLINE Floats<Width> interleaved(const Floats<Width>& a, const Floats<Width>& b,
                                        std::integer_sequence<int, Lane...>) {
#ifdef __GNUC__
  return __builtin_shufflevector(a, b, sourceLane(Width, Distance, Second, Lane)...);
#else
  const auto pick = [&](int from) { return from < Width ? a[from] : b[from - Width]; };
  return {pick(sourceLane(Width, Distance, Second, Lane))...};
#endif
}

template <int Width, int Distance = Width / 2>
LIMPID_INLINE void transpose(Floats<Width> (&rows)[Width]) {
  if constexpr (Distance > 0) {
    constexpr std::make_integer_sequence<int, Width> kLanes;
    unroll<Width / 2>([&](auto pair) {
      constexpr int kRow = pair / Distance * 2 * Distance + pair % Distance;
      const Floats<Width> a = rows[kRow];
      const Floats<Width> b = rows[kRow + Distance];
      rows[kRow] = interleaved<Width, Distance, false>(a, b, kLanes);
      rows[kRow + Distance] = interleaved<Width, Distance, true>(a, b, kLanes);
    });
    transpose<Width, Distance / 2>(rows);
  }
}

}  // namespace limpid::vectors
