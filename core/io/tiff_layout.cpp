#include "core/io/tiff_layout.h"

#include <fmt/format.h>

#include "core/io/stack_limits.h"

namespace limpid {

TiffLayout plainLayout(const TiffHeader& header) {
  const std::int64_t pages = std::ssize(header.chain.pages);
  TiffLayout layout{.axes = {{'C', header.format.samples}, {'Z', pages}},
                    .directories = header.chain.pages};
  if (pages > 1) {
    layout.note(fmt::format(
        "The file does not say what its {} pages are. They were taken as Z planes; if they are "
        "channels or time points, set that in Fiji with Image > Properties and save it again.",
        pages));
  }
  return layout;
}

std::int64_t planeCount(const std::vector<PlaneAxis>& axes) {
  std::int64_t planes = 1;
  for (const PlaneAxis& axis : axes) {
    planes = multiplyPlanes(planes, axis.length);
  }
  return planes;
}

std::int64_t lengthAlong(const std::vector<PlaneAxis>& axes, char name) {
  std::int64_t length = 1;
  for (const PlaneAxis& axis : axes) {
    length = multiplyPlanes(length, axis.name == name ? axis.length : 1);
  }
  return length;
}

std::int64_t planeIndex(const std::vector<PlaneAxis>& axes, Frame frame, std::int64_t z) {
  std::int64_t index = 0;
  std::int64_t stride = 1;
  for (const auto& [name, length] : axes) {
    std::int64_t& position = name == 'T' ? frame.time : name == 'C' ? frame.channel : z;
    index += position % length * stride;
    position /= length;
    stride *= length;
  }
  return index;
}

BadFile wrongPageCount(std::int64_t described, std::int64_t present) {
  return BadFile(fmt::format(
      "its metadata describes {} pages and it holds {}. It is cut off, or a program changed it "
      "and kept the old metadata. Copy or export it again.",
      described, present));
}

}  // namespace limpid
