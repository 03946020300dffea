#include "core/image/memory_stack.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {

MemoryStack::MemoryStack(StackInfo info) : info_(std::move(info)) {
  const std::int64_t bytes = info_.frameBytes() * info_.frameCount();
  if (const std::int64_t room = availableHostMemory(); bytes > room) {
    throw OutOfMemory(fmt::format(
        "Holding the whole stack needs {} of memory, and {} is free. Write it straight to a file.",
        formatBytes(bytes), formatBytes(room)));
  }
  frames_.resize(info_.frameCount());
  std::ranges::generate(
      frames_, [&] { return std::make_shared<Volume>(info_.extent, info_.type, info_.voxelSize); });
}

MemoryStack::MemoryStack(Volume volume)
    : info_{.extent = volume.extent(), .type = volume.type(), .voxelSize = volume.voxelSize()},
      frames_{std::make_shared<Volume>(std::move(volume))} {}

void MemoryStack::read(Frame frame, const Box& box, std::span<std::byte> voxels) const {
  const Volume part = crop(*volume(frame), box);
  std::ranges::copy(part.bytes(), voxels.begin());
}

void MemoryStack::write(Frame frame, Index3 origin, const Volume& part) {
  paste(part, *frames_.at(info_.indexOf(frame)), origin);
}

std::shared_ptr<const Volume> MemoryStack::volume(Frame frame) const {
  return frames_.at(info_.indexOf(frame));
}

}  // namespace limpid
