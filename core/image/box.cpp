#include "core/image/box.h"

#include <fmt/format.h>

#include <algorithm>

namespace limpid {

bool Box::contains(Index3 at) const {
  return std::ranges::all_of(
      kAxes, [&](int axis) { return at[axis] >= origin[axis] && at[axis] < end()[axis]; });
}

bool Box::contains(const Box& inner) const {
  return !inner.empty() && intersection(*this, inner) == inner;
}

Box intersection(const Box& a, const Box& b) {
  Box shared;
  for (const int axis : kAxes) {
    shared.origin[axis] = std::max(a.origin[axis], b.origin[axis]);
    const std::int64_t end = std::min(a.end()[axis], b.end()[axis]);
    shared.extent[axis] = std::max<std::int64_t>(end - shared.origin[axis], 0);
  }
  return shared;
}

Box sliceOf(Box box, int axis, std::int64_t position) {
  box.origin[axis] = position;
  box.extent[axis] = 1;
  return box;
}

std::string formatExtent(Index3 extent) {
  return fmt::format("{} x {} x {}", extent.x, extent.y, extent.z);
}

std::string formatBox(const Box& box) {
  const Index3 end = box.end();
  return fmt::format("{}:{},{}:{},{}:{}", box.origin.x, end.x, box.origin.y, end.y, box.origin.z,
                     end.z);
}

std::string formatVoxelSize(const VoxelSize& size) {
  if (size == VoxelSize()) {
    return "not stated";
  }
  const auto side = [&](int axis) { return size[axis] ? fmt::format("{:.4g}", *size[axis]) : "?"; };
  return fmt::format("{} x {} x {} um", side(0), side(1), side(2));
}

}  // namespace limpid
