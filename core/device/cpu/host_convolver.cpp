#include "core/device/cpu/host_convolver.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/device/cpu/row_steps.h"

namespace limpid {

Buffer HostConvolver::allocate(std::int64_t bytes) {
  return {allocateHostMemory(bytes).release(),
          [](void* memory) { FreeHostMemory()(static_cast<std::byte*>(memory)); }};
}

Buffer HostConvolver::upload(const Volume& volume, std::int64_t rowLength) {
  const Index3 extent = volume.extent();
  const std::int64_t rowBytes = extent.x * sampleBytes(volume.type());
  const std::int64_t pitch = rowLength * sampleBytes(volume.type());
  Buffer buffer = allocate(pitch * extent.y * extent.z);
  parallelFor(extent.z, [&](std::int64_t z) {
    for (std::int64_t row = z * extent.y; row < (z + 1) * extent.y; ++row) {
      std::byte* to = buffer.get<std::byte>() + row * pitch;
      std::fill(std::copy_n(&volume.bytes()[row * rowBytes], rowBytes, to), to + pitch,
                std::byte{});
    }
  });
  return buffer;
}

void HostConvolver::download(const float* from, Index3 origin, Scaling scaling, Volume& part) {
  const Index3 extent = part.extent();
  parallelFor(extent.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < extent.y; ++y) {
      const float* row = from + linearIndex(origin + Index3{0, y, z}, grid_);
      std::transform(row, row + extent.x, &part[{0, y, z}], scaling);
    }
  });
}

void HostConvolver::runOnCells(const CellStep& step) {
  const Int3 cells = std::visit([](const auto& chosen) { return chosen.cells; }, step);
  parallelFor(std::int64_t{cells.y} * cells.z, [&](std::int64_t row) {
    runStepOnCells(step, static_cast<int>(row % cells.y), static_cast<int>(row / cells.y));
  });
}

}  // namespace limpid
