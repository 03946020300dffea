#include "core/picture/projection.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/image/blocks.h"

namespace limpid {
namespace {

Projections darkProjections(Index3 extent) {
  Projections all;
  for (const int normal : kAxes) {
    all[normal] = Volume(sliceOf(wholeBox(extent), normal, 0).extent);
    std::ranges::fill(all[normal].voxels(), -INFINITY);
  }
  return all;
}

/// A NaN never wins.
void keepBrighter(float& brightest, float value) {
  brightest = value > brightest ? value : brightest;
}

/// `part` spans X. Each thread has rows of its own to write.
void addToProjections(const Volume& part, Index3 origin, Projections& all,
                      const std::stop_token& stop) {
  const Index3 extent = part.extent();
  part.visit([&](auto voxels) {
    const auto addRow = [&](Index3 row, float* to) {
      const auto* from = &voxels[linearIndex(row, extent)];
      for (std::int64_t x = 0; x < extent.x; ++x) {
        keepBrighter(to[x], static_cast<float>(from[x]));
      }
    };
    parallelFor(extent.y, [&](std::int64_t y) {
      throwIfCancelled(stop);
      for (std::int64_t z = 0; z < extent.z; ++z) {
        addRow({0, y, z}, &all.z[{0, origin.y + y, 0}]);
        float brightest = -INFINITY;
        for (const auto value : voxels.subspan(linearIndex({0, y, z}, extent), extent.x)) {
          keepBrighter(brightest, static_cast<float>(value));
        }
        all.x[{0, origin.y + y, origin.z + z}] = brightest;
      }
    });
    parallelFor(extent.z, [&](std::int64_t z) {
      for (std::int64_t y = 0; y < extent.y; ++y) {
        addRow({0, y, z}, &all.y[{0, 0, origin.z + z}]);
      }
    });
  });
}

}  // namespace

Projections projectionsOf(const Volume& volume, const std::stop_token& stop) {
  Projections all = darkProjections(volume.extent());
  addToProjections(volume, {}, all, stop);
  return all;
}

Projections projectionsOf(const Source& source, Frame frame, const Box& box,
                          const std::stop_token& stop) {
  constexpr std::int64_t kVoxelsAtOnce = 1 << 25;
  const auto [width, height, depth] = box.extent;
  const std::int64_t planes =
      std::min(depth, std::max(source.chunk().z, kVoxelsAtOnce / (width * height)));
  const std::int64_t rows = std::max<std::int64_t>(kVoxelsAtOnce / (width * planes), 1);
  const Blocks blocks(wholeBox(box.extent), {width, rows, planes});
  Projections all = darkProjections(box.extent);
  for (std::int64_t index = 0; index < blocks.count(); ++index) {
    const Box part = blocks.part(index);
    addToProjections(readVolume(source, frame, {box.origin + part.origin, part.extent}, stop),
                     part.origin, all, stop);
  }
  return all;
}

}  // namespace limpid
