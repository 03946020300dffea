#include "core/image/stack.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

namespace limpid {

Volume readVolume(const Source& source, Frame frame, const Box& box, std::stop_token stop) {
  return source.readBox(frame, box, stop);
}

Volume Source::readBox(Frame frame, const Box& box, std::stop_token stop) const {
  const StackInfo& info = this->info();
  const std::int64_t planeBytes = box.extent.x * box.extent.y * sampleBytes(info.type);
  if (const std::int64_t room = availableHostMemory(); planeBytes * box.extent.z > room) {
    throw OutOfMemory(fmt::format(
        "Reading {} voxels needs {} of memory, and {} is free. Close other programs, or crop the "
        "stack.",
        formatExtent(box.extent), formatBytes(planeBytes * box.extent.z), formatBytes(room)));
  }
  Volume volume(box.extent, info.type, info.voxelSize);
  parallelFor(box.extent.z, [&](std::int64_t z) {
    throwIfCancelled(stop);
    read(frame, sliceOf(box, 2, box.origin.z + z),
         volume.bytes().subspan(z * planeBytes, planeBytes));
  });
  return volume;
}

void copyStack(const Source& source, Sink& sink, const Observer& observer) {
  constexpr std::int64_t kSlabBytes = std::int64_t{64} << 20;
  const StackInfo& info = source.info();
  const std::int64_t depth = info.extent.z;
  const std::int64_t planes = std::max<std::int64_t>(kSlabBytes / (info.frameBytes() / depth), 1);
  for (std::int64_t index = 0; index < info.frameCount(); ++index) {
    const Frame frame = info.frameAt(index);
    for (std::int64_t z = 0; z < depth; z += planes) {
      const Box slab{{0, 0, z}, {info.extent.x, info.extent.y, std::min(planes, depth - z)}};
      sink.write(frame, slab.origin, readVolume(source, frame, slab, observer.stop));
      observer.progress(static_cast<double>(index * depth + slab.end().z) /
                        static_cast<double>(info.frameCount() * depth));
    }
  }
  throwIfCancelled(observer.stop);
  sink.finish(info.provenance);
}

}  // namespace limpid
