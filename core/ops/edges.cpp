#include "core/ops/edges.h"

#include <algorithm>

namespace limpid {

Box foldBox(const Box& reach, Index3 extent, Edges edges) {
  Box folded;
  for (const int axis : kAxes) {
    const int length = static_cast<int>(extent[axis]);
    const auto supplier = [&](std::int64_t index) {
      return std::clamp(foldIndex(static_cast<int>(index), length, edges), 0, length - 1);
    };
    int first = supplier(reach.end()[axis] - 1);
    int last = first;
    // Two lengths are a whole period.
    for (std::int64_t i = 0; i < std::min(reach.extent[axis], 2 * extent[axis]); ++i) {
      first = std::min(first, supplier(reach.origin[axis] + i));
      last = std::max(last, supplier(reach.origin[axis] + i));
    }
    folded.origin[axis] = first;
    folded.extent[axis] = last - first + 1;
  }
  return folded;
}

}  // namespace limpid
