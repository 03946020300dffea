#pragma once

#include <cmath>
#include <cstdint>
#include <span>

namespace limpid {

/// The mean of `term(value)` over the finite values; zero if there are none.
template <class Term>
double finiteMean(std::span<const float> values, const Term& term) {
  double sum = 0;
  std::int64_t count = 0;
  for (const float value : values) {
    if (std::isfinite(value)) {
      sum += term(static_cast<double>(value));
      ++count;
    }
  }
  return count > 0 ? sum / static_cast<double>(count) : 0;
}

inline double finiteMean(std::span<const float> values) {
  return finiteMean(values, [](double value) { return value; });
}

inline double rootMeanSquare(std::span<const float> values) {
  return std::sqrt(finiteMean(values, [](double value) { return value * value; }));
}

}  // namespace limpid
