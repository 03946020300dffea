#include "core/tiling/tiling.h"

namespace limpid {

Index3 Tiling::counts() const {
  Index3 counts;
  for (const int axis : kAxes) {
    counts[axis] = (extent[axis] + tile[axis] - 1) / tile[axis];
  }
  return counts;
}

Box Tiling::tileAt(std::int64_t index) const {
  const Index3 along = counts();
  const Index3 origin{index % along.x * tile.x, index / along.x % along.y * tile.y,
                      index / along.x / along.y * tile.z};
  return intersection({origin, tile}, wholeBox(extent));
}

}  // namespace limpid
