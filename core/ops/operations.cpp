#include "core/ops/operations.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/parallel.h"

namespace limpid {

void convertVoxels(const Volume& volume, const Box& box, double offset, std::int64_t first,
                   std::int64_t count, float* to) {
  constexpr std::int64_t kShare = 1 << 19;
  if (!wholeBox(volume.extent()).contains(box)) {
    throw std::logic_error("An operation was given less of its input than it needs.");
  }
  volume.visit([&](auto voxels) {
    parallelFor((count + kShare - 1) / kShare, [&](std::int64_t share) {
      const std::int64_t end = std::min(count, (share + 1) * kShare);
      for (std::int64_t done = share * kShare; done < end;) {
        const std::int64_t row = (first + done) / box.extent.x;
        const Index3 at{(first + done) % box.extent.x, row % box.extent.y, row / box.extent.y};
        const std::int64_t run = std::min(box.extent.x - at.x, end - done);
        const auto* from = &voxels[linearIndex(box.origin + at, volume.extent())];
        std::transform(from, from + run, to + done,
                       [offset](auto value) { return static_cast<float>(value - offset); });
        done += run;
      }
    });
  });
}

std::vector<Moments> addUpParts(std::span<const Moments> parts, std::size_t images) {
  std::vector<Moments> totals(images);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    totals[i % images] += parts[i];
  }
  return totals;
}

}  // namespace limpid
