#include "core/image/room.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {

Volume roomToRead(const StackInfo& info, Index3 extent) {
  const std::int64_t bytes = voxelCount(extent) * sampleBytes(info.type);
  if (const std::int64_t room = availableHostMemory(); bytes > room) {
    throw OutOfMemory(fmt::format(
        "Reading {} voxels needs {} of memory, and {} is free. Close other programs, or crop the "
        "stack.",
        formatExtent(extent), formatBytes(bytes), formatBytes(room)));
  }
  return Volume(extent, info.type, info.voxelSize);
}

}  // namespace limpid
