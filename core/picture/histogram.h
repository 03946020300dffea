#pragma once

#include <array>

#include "core/image/stack.h"

namespace limpid {

/// The values shown as darkest and as brightest.
struct Limits {
  double low = 0;
  double high = 1;

  bool operator==(const Limits&) const = default;
};

struct Histogram {
  Limits range;   ///< What the bins span.
  Limits usable;  ///< The range without its few outliers.
  std::array<int, 128> counts{};
};

/// From an even sample of the finite voxels, so that it is quick at any size.
Histogram measureHistogram(const Volume& volume);

}  // namespace limpid
