#include "core/image/volume.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "core/base/parallel.h"

namespace limpid {

struct Volume::Elsewhere {
  Resident voxels;  ///< Without a residence, they are on the host.
  HostMemory copy;
  std::once_flag fetched;
  std::atomic<bool> isTakenOver = false;
};

Volume::Volume(Index3 extent, SampleType type, VoxelSize voxelSize)
    : extent_(extent),
      type_(type),
      voxelSize_(voxelSize),
      memory_(allocateHostMemory(voxelCount(extent) * sampleBytes(type))) {}

Volume::Volume(Resident resident, VoxelSize voxelSize)
    : extent_(resident.samples.extent),
      type_(resident.samples.type),
      voxelSize_(voxelSize),
      elsewhere_(std::make_shared<Elsewhere>()) {
  elsewhere_->voxels = std::move(resident);
}

Volume Volume::lent(const Strided& dense, VoxelSize voxelSize) {
  return Volume(Resident{.samples = dense}, voxelSize);
}

const Resident* Volume::resident() const {
  return elsewhere_ && elsewhere_->voxels.residence && !elsewhere_->isTakenOver
             ? &elsewhere_->voxels
             : nullptr;
}

void Volume::fetch() const {
  std::call_once(elsewhere_->fetched, [&] {
    const Resident& from = elsewhere_->voxels;
    const HostMemory& to = elsewhere_->copy =
        allocateHostMemory(static_cast<std::int64_t>(byteCount()));
    if (from.residence) {
      from.residence->fetch(from.samples, {to.get(), byteCount()});
    } else {
      std::memcpy(to.get(), from.samples.first, byteCount());
    }
  });
}

std::byte* Volume::takeOver() {
  if (!elsewhere_->isTakenOver) {
    fetch();
    elsewhere_->isTakenOver = true;
  }
  return elsewhere_->copy.get();
}

const std::byte* Volume::lookAt() const {
  if (!elsewhere_->voxels.residence && !elsewhere_->isTakenOver) {
    return elsewhere_->voxels.samples.first;
  }
  fetch();
  return elsewhere_->copy.get();
}

double Volume::valueAt(Index3 at) const {
  return visit([&](auto values) { return static_cast<double>(values[linearIndex(at, extent_)]); });
}

Volume crop(const Volume& volume, const Box& box) {
  if (const Resident* whole = volume.resident();
      whole && !box.empty() && wholeBox(volume.extent()).contains(box)) {
    return Volume({whole->residence, whole->samples.window(box), whole->owner}, volume.voxelSize());
  }
  Volume part(box.extent, volume.type(), volume.voxelSize());
  const Index3 extent = volume.extent();
  const std::int64_t width = sampleBytes(volume.type());
  const std::byte* from = volume.bytes().data();
  std::byte* to = part.bytes().data();
  parallelFor(box.extent.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < box.extent.y; ++y) {
      for (std::int64_t x = 0; x < box.extent.x;) {
        const Index3 at{wrapIndex(box.origin.x + x, extent.x),
                        wrapIndex(box.origin.y + y, extent.y),
                        wrapIndex(box.origin.z + z, extent.z)};
        const std::int64_t run = std::min(box.extent.x - x, extent.x - at.x);
        std::memcpy(to + linearIndex({x, y, z}, box.extent) * width,
                    from + linearIndex(at, extent) * width, run * width);
        x += run;
      }
    }
  });
  return part;
}

void paste(const Volume& part, Volume& whole, Index3 origin) {
  if (part.type() != whole.type() || !wholeBox(whole.extent()).contains({origin, part.extent()})) {
    throw std::logic_error("A volume was pasted where it does not fit.");
  }
  const std::int64_t width = sampleBytes(part.type());
  const std::byte* from = part.bytes().data();
  std::byte* to = whole.bytes().data();
  parallelFor(part.extent().z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < part.extent().y; ++y) {
      const Index3 row{0, y, z};
      std::memcpy(to + linearIndex(origin + row, whole.extent()) * width,
                  from + linearIndex(row, part.extent()) * width, part.extent().x * width);
    }
  });
}

Volume toFloat(const Volume& volume) {
  if (const Resident* from = volume.resident()) {
    const Resident floats = from->floatsBeside(volume.extent());
    from->residence->copy(from->samples, floats.samples, 0);
    return Volume(floats, volume.voxelSize());
  }
  Volume converted(volume.extent(), SampleType::Float32, volume.voxelSize());
  const std::int64_t plane = volume.extent().x * volume.extent().y;
  float* to = converted.voxels().data();
  volume.visit([&](auto from) {
    parallelFor(volume.extent().z, [&](std::int64_t z) {
      std::ranges::transform(from.subspan(z * plane, plane), to + z * plane,
                             [](auto value) { return static_cast<float>(value); });
    });
  });
  return converted;
}

}  // namespace limpid
