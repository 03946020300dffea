#pragma once

#include <cmath>

namespace limpid {

/// The largest of 1, 2 and 5 times a power of ten that does not exceed `value`, which is positive.
inline double roundNumberBelow(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  return power * (value >= 5 * power ? 5 : value >= 2 * power ? 2 : 1);
}

}  // namespace limpid
