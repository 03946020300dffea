#pragma once

#include "core/image/box.h"

namespace limpid {

/// The axes that run rightwards and downwards in a slice, as in Fiji's orthogonal views.
constexpr int acrossAxis(int normal) {
  return normal == 0 ? 2 : 0;
}
constexpr int downAxis(int normal) {
  return normal == 1 ? 2 : 1;
}

constexpr const char* planeName(int normal) {
  return normal == 0 ? "YZ" : normal == 1 ? "XZ" : "XY";
}

/// The size of a voxel in a picture: micrometres, with unknown sides taken from known ones, or
/// else 1.
inline Vector3 drawnVoxelSize(const VoxelSize& size) {
  return size.x ? Vector3{*size.x, size.y.value_or(*size.x), size.z.value_or(*size.x)}
                : Vector3{1, 1, 1};
}

}  // namespace limpid
