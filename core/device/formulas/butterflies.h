#pragma once

// Small discrete Fourier transforms in registers, unrolled at compile time.

#include <numbers>
#include <type_traits>
#include <utility>

#include "core/device/formulas/lanes.h"

namespace limpid::fft {

/// `Real` is a float, or a vector of floats that each belong to another line.
template <class Real>
struct alignas(sizeof(Real) == 4 ? 8 : sizeof(Real)) ComplexOf {
  Real re;
  Real im;

  LIMPID_INLINE ComplexOf operator+(const ComplexOf& b) const { return {re + b.re, im + b.im}; }
  LIMPID_INLINE ComplexOf operator-(const ComplexOf& b) const { return {re - b.re, im - b.im}; }

  template <class Other>
  LIMPID_INLINE ComplexOf operator*(const ComplexOf<Other>& b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }

  LIMPID_INLINE ComplexOf operator*(float b) const { return {re * b, im * b}; }
};

using Complex = ComplexOf<float>;

template <class Value>
LIMPID_INLINE Value conjugate(const Value& a) {
  return {a.re, -a.im};
}

/// cos(2 pi part / whole), which the standard library cannot give at compile time.
constexpr float cosineOfTurn(int part, int whole) {
  const double angle = 2 * std::numbers::pi * (part % whole) / whole;
  double sum = 0;
  double term = 1;
  for (int order = 2; order < 60; order += 2) {
    sum += term;
    term *= -angle * angle / (order * (order - 1));
  }
  return static_cast<float>(sum);
}

template <int Part, int Whole>
struct Turn {
  static constexpr float kCos = cosineOfTurn(Part, Whole);
  static constexpr float kSin = cosineOfTurn(4 * Part - Whole, 4 * Whole);
};

/// value * exp(2 pi i Part / Whole). Quarter turns need no multiplication.
template <int Part, int Whole, class Value>
LIMPID_INLINE Value rotate(const Value& value) {
  constexpr int kPart = (Part % Whole + Whole) % Whole;
  if constexpr (kPart == 0) {
    return value;
  } else if constexpr (4 * kPart == Whole) {
    return {-value.im, value.re};
  } else if constexpr (2 * kPart == Whole) {
    return {-value.re, -value.im};
  } else if constexpr (4 * kPart == 3 * Whole) {
    return {value.im, -value.re};
  } else {
    return value * Complex{Turn<kPart, Whole>::kCos, Turn<kPart, Whole>::kSin};
  }
}

/// The sign of the exponent.
inline constexpr int kForward = -1;
inline constexpr int kInverse = 1;

/// Outputs k and N - k share their cosine and sine sums.
template <int Sign, class Value, int N>
LIMPID_INLINE void oddTransform(Value (&values)[N]) {
  constexpr int kHalf = N / 2;
  const Value first = values[0];
  Value sums[kHalf];
  Value differences[kHalf];
  unroll<kHalf>([&](auto j) {
    sums[j] = values[j + 1] + values[N - 1 - j];
    differences[j] = values[j + 1] - values[N - 1 - j];
    values[0] = values[0] + sums[j];
  });
  unroll<kHalf>([&](auto k) {
    constexpr int kOutput = decltype(k)::value + 1;
    Value even = first + sums[0] * Turn<kOutput, N>::kCos;
    Value odd = differences[0] * Turn<kOutput, N>::kSin;
    unroll<kHalf, 1>([&](auto j) {
      using Angle = Turn<kOutput*(decltype(j)::value + 1), N>;
      even = even + sums[j] * Angle::kCos;
      odd = odd + differences[j] * Angle::kSin;
    });
    values[kOutput] = even + rotate<Sign, 4>(odd);
    values[N - kOutput] = even - rotate<Sign, 4>(odd);
  });
}

/// An unnormalised transform, in natural order both before and after.
template <int Sign, class Value, int N>
LIMPID_INLINE void transform(Value (&values)[N]) {
  if constexpr (N == 2) {
    const Value first = values[0];
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else if constexpr (N % 2 == 1) {
    oddTransform<Sign>(values);
  } else {
    // Cooley-Tukey, N = kOuter x kInner.
    constexpr int kOuter = N % 4 == 0 && N > 4 ? 4 : 2;
    constexpr int kInner = N / kOuter;
    Value rows[kOuter][kInner];
    unroll<kInner>([&](auto j) {
      Value column[kOuter];
      unroll<kOuter>([&](auto i) { column[i] = values[i * kInner + j]; });
      transform<Sign>(column);
      unroll<kOuter>([&](auto i) {
        rows[i][j] = rotate<Sign* decltype(i)::value* decltype(j)::value, N>(column[i]);
      });
    });
    unroll<kOuter>([&](auto i) {
      transform<Sign>(rows[i]);
      unroll<kInner>([&](auto j) { values[j * kOuter + i] = rows[i][j]; });
    });
  }
}

}  // namespace limpid::fft
