#pragma once

// The vocabulary of formulas that compile for both the CPU and the GPU.

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/base/inline.h"
#include "core/image/box.h"

// A GPU keeps lanes in registers only if their loops are unrolled; GCC vectorises them only if not.
#ifdef __CUDA_ARCH__
#define LIMPID_EACH_LANE _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define LIMPID_EACH_LANE _Pragma("GCC unroll 1")
#else
#define LIMPID_EACH_LANE
#endif

namespace limpid {

/// A position on a grid, or its extent. One axis fits 32 bits; offsets into a grid do not.
using Int3 = Triple<int>;

constexpr Int3 toInt3(Index3 value) {
  return {static_cast<int>(value.x), static_cast<int>(value.y), static_cast<int>(value.z)};
}

LIMPID_INLINE std::int64_t offsetOf(Int3 at, Int3 extent) {
  return (std::int64_t{at.z} * extent.y + at.y) * extent.x + at.x;
}

// By value and without NaN rules, so that they vectorise.
template <class T>
LIMPID_INLINE T larger(T a, T b) {
#ifdef __CUDA_ARCH__
  return ::max(a, b);
#else
  return a > b ? a : b;
#endif
}

template <class T>
LIMPID_INLINE T smaller(T a, T b) {
#ifdef __CUDA_ARCH__
  return ::min(a, b);
#else
  return a < b ? a : b;
#endif
}

/// Unlike &&, it evaluates both sides, so there is no branch.
LIMPID_INLINE bool both(bool a, bool b) {
  return static_cast<bool>(static_cast<int>(a) & static_cast<int>(b));
}

LIMPID_INLINE float inverseRoot(float value) {
#ifdef __CUDA_ARCH__
  return rsqrtf(value);
#else
  return 1 / std::sqrt(value);
#endif
}

/// Calls `body` with 0 to Count - 1, each as a compile-time constant.
template <int Count, int Next = 0, class Body>
LIMPID_INLINE void unroll(const Body& body) {
  if constexpr (Next < Count) {
    body(std::integral_constant<int, Next>());
    unroll<Count, Next + 1>(body);
  }
}

/// `Width` voxels in a row along x: one vector load on a GPU, a few vector instructions on a CPU.
template <int Width, class T = float>
struct alignas(Width == 4 ? 4 * sizeof(T) : sizeof(T)) Lanes {
  T lane[Width];

  LIMPID_INLINE T& operator[](int i) { return lane[i]; }
  LIMPID_INLINE T operator[](int i) const { return lane[i]; }
};

/// Lanes whose values are `formula(lane)`.
template <int Width, class Formula>
LIMPID_INLINE Lanes<Width> eachLane(const Formula& formula) {
  Lanes<Width> result;
  LIMPID_EACH_LANE
  for (int i = 0; i < Width; ++i) {
    result[i] = formula(i);
  }
  return result;
}

template <int Width>
LIMPID_INLINE Lanes<Width> allLanes(float value) {
  return eachLane<Width>([&](int) { return value; });
}

/// Four lanes must be aligned to their joint size.
template <int Width, class T>
LIMPID_INLINE Lanes<Width> loadLanes(const T* from) {
#ifdef __CUDA_ARCH__
  const auto samples = *reinterpret_cast<const Lanes<Width, T>*>(from);
#else
  const T* samples = from;
#endif
  return eachLane<Width>([&](int i) { return static_cast<float>(samples[i]); });
}

template <int Width>
LIMPID_INLINE void storeLanes(const Lanes<Width>& values, float* to) {
#ifdef __CUDA_ARCH__
  if constexpr (Width == 4) {
    // An assignment is sometimes split into four stores, each of which fills a part of a sector.
    __stwb(reinterpret_cast<float4*>(to), float4{values[0], values[1], values[2], values[3]});
  } else {
    *reinterpret_cast<Lanes<Width>*>(to) = values;
  }
#else
  LIMPID_EACH_LANE
  for (int i = 0; i < Width; ++i) {
    to[i] = values[i];
  }
#endif
}

/// The two running totals that a step may keep, whose ratio is what it measures.
template <class T>
struct Fraction {
  T numerator{};
  T denominator{};

  template <class Other>
  LIMPID_INLINE void operator+=(const Fraction<Other>& other) {
    numerator += other.numerator;
    denominator += other.denominator;
  }
};

template <int Width>
using LaneSums = Fraction<Lanes<Width>>;

template <int Width>
LIMPID_INLINE Fraction<float> addLanes(const LaneSums<Width>& sums) {
  Fraction<float> total;
  LIMPID_EACH_LANE
  for (int i = 0; i < Width; ++i) {
    total += Fraction<float>{sums.numerator[i], sums.denominator[i]};
  }
  return total;
}

}  // namespace limpid
