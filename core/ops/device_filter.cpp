#include "core/ops/device_filter.h"

#include <numeric>

namespace limpid {
namespace {

LineFilter unchanged(std::int64_t length) {
  LineFilter line{.weights = {1}, .sources = std::vector<int>(length)};
  std::iota(line.sources.begin(), line.sources.end(), 0);
  return line;
}

}  // namespace

Box reachOf(const Kernels& kernels, const Box& place) {
  Box reach = place;
  for (const int axis : kAxes) {
    const std::int64_t taps = std::max<std::int64_t>(std::ssize(kernels[axis]), 1);
    reach.origin[axis] -= taps - 1 - taps / 2;
    reach.extent[axis] += taps - 1;
  }
  return reach;
}

DeviceFilter::DeviceFilter(Operations& operations, const Kernels& kernels, Edges edges,
                           Index3 extent, const Box& held, const Box& place)
    : operations_(&operations) {
  const Box reach = reachOf(kernels, place);
  Triple<LineFilter> lines;
  Triple<bool> idle;
  for (const int axis : kAxes) {
    const std::vector<double>& kernel = kernels[axis];
    LineFilter& line = lines[axis];
    line.weights =
        kernel.empty() ? std::vector{1.0F} : std::vector<float>(kernel.rbegin(), kernel.rend());
    for (int i = toInt3(reach.origin)[axis]; i < reach.end()[axis]; ++i) {
      const int source = foldIndex(i, toInt3(extent)[axis], edges) - toInt3(held.origin)[axis];
      line.sources.push_back(isWithin(source, toInt3(held.extent)[axis]) ? source : -1);
    }
    idle[axis] = line == unchanged(held.extent[axis]);
  }
  const bool alongY = !idle.y || idle.z;
  if (alongY) {
    stages_.push_back({{1, lines.y, lines.x},
                       operations.allocate({place.extent.x, place.extent.y, held.extent.z})});
  }
  if (!idle.z) {
    stages_.push_back({{2, lines.z, alongY ? unchanged(place.extent.x) : lines.x},
                       operations.allocate(place.extent)});
  }
}

std::int64_t DeviceFilter::floats(const Box& held, const Box& place) {
  return place.extent.x * place.extent.y * (held.extent.z + place.extent.z);
}

DeviceVolume DeviceFilter::run(const DeviceVolume& input) const {
  const DeviceVolume* from = &input;
  for (const Stage& stage : stages_) {
    operations_->filter(*from, stage.output, stage.pass);
    from = &stage.output;
  }
  return *from;
}

}  // namespace limpid
