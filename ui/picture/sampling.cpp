#include "ui/picture/sampling.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/image/blocks.h"
#include "core/image/room.h"
#include "core/job/computed_source.h"

namespace limpid::ui {
namespace {

constexpr std::int64_t kMostVoxelsInOneRead = 1 << 23;

/// Rows of a plane are read together, since they may have been compressed together.
Index3 blockToRead(const Source& source) {
  if (dynamic_cast<const ComputedSource*>(&source) != nullptr) {
    return {256, 256, 16};
  }
  Index3 block = source.chunk();
  block.y = block.y > 1 ? block.y : divideUp(kMostVoxelsInOneRead, block.x);
  return block;
}

void pickEvery(const Volume& from, Index3 stride, Volume& to, const Box& place) {
  from.visit([&]<class T>(std::span<const T> voxels) {
    T* all = to.voxels<T>().data();
    forEachIndex({1, place.extent.y, place.extent.z}, [&](Index3 row) {
      const T* first = &voxels[linearIndex(scaled(row, stride), from.extent())];
      T* picked = all + linearIndex(place.origin + row, to.extent());
      for (std::int64_t x = 0; x < place.extent.x; ++x) {
        picked[x] = first[x * stride.x];
      }
    });
  });
}

/// Evenly spread, and each at a multiple of its size, where it lies in the fewest chunks.
std::vector<Box> spreadBlocks(Index3 extent) {
  constexpr Index3 kBlock{128, 128, 4};
  constexpr std::int64_t kAlongEachAxis = 5;
  const Index3 block = intersection(wholeBox(kBlock), wholeBox(extent)).extent;
  Index3 counts;
  for (const int axis : kAxes) {
    counts[axis] = std::min(kAlongEachAxis, extent[axis] / block[axis]);
  }
  std::vector<Box> boxes;
  forEachIndex(counts, [&](Index3 at) {
    for (const int axis : kAxes) {
      at[axis] = (2 * at[axis] + 1) * (extent[axis] / block[axis]) / (2 * counts[axis]);
    }
    boxes.push_back({scaled(at, block), block});
  });
  return boxes;
}

}  // namespace

Volume readEvery(const Source& source, Frame frame, const Box& box, Index3 stride,
                 const std::stop_token& stop) {
  const Index3 one{1, 1, 1};
  const Index3 block = blockToRead(source);
  const Blocks blocks(box, block);
  Volume picked = roomToRead(source.info(), dividedUp(box.extent, stride));
  const auto readBlock = [&](std::int64_t index) {
    throwIfCancelled(stop);
    const Box part = blocks.part(index);
    const Index3 first = dividedUp(part.origin - box.origin, stride);
    const Box place{first, dividedUp(part.end() - box.origin, stride) - first};
    if (!place.empty()) {
      const Box spanned{box.origin + scaled(first, stride),
                        scaled(place.extent - one, stride) + one};
      pickEvery(readVolume(source, frame, spanned, stop), stride, picked, place);
    }
  };
  if (voxelCount(block) <= 2 * kMostVoxelsInOneRead) {
    parallelFor(blocks.count(), readBlock);
  } else {
    for (std::int64_t index = 0; index < blocks.count(); ++index) {
      readBlock(index);
    }
  }
  return picked;
}

Volume readRepeating(const Source& source, Frame frame, const Box& box,
                     const std::stop_token& stop) {
  const Index3 extent = source.info().extent;
  if (wholeBox(extent).contains(box)) {
    return readVolume(source, frame, box, stop);
  }
  const auto wrapped = [&](Index3 at) {
    return Index3{wrapIndex(at.x, extent.x), wrapIndex(at.y, extent.y), wrapIndex(at.z, extent.z)};
  };
  Volume voxels = roomToRead(source.info(), box.extent);
  const Blocks repeats({wrapped(box.origin), box.extent}, extent);
  for (std::int64_t index = 0; index < repeats.count(); ++index) {
    const Box part = repeats.part(index);
    paste(readVolume(source, frame, {wrapped(part.origin), part.extent}, stop), voxels,
          part.origin - wrapped(box.origin));
  }
  return voxels;
}

Levels estimateLevels(LevelMeter& meter, const std::shared_ptr<const Source>& source, Frame frame,
                      const Recipe& recipe, const std::stop_token& stop) {
  StackInfo info = source->info();
  const std::vector<Box> blocks = spreadBlocks(info.extent);
  const Index3 block = blocks.front().extent;
  info.extent = {block.x, block.y, block.z * std::ssize(blocks)};
  const ComputedSource sample(info, [&](Frame each, const Box& box, const std::stop_token&) {
    Volume all(info.extent, info.type);
    parallelFor(std::ssize(blocks), [&](std::int64_t index) {
      paste(readVolume(*source, each, blocks[index], stop), all, {0, 0, index * block.z});
    });
    return crop(all, box);
  });
  Levels levels =
      meter.measure(sample, frame, readVolume(sample, frame, wholeBox(info.extent)), recipe, stop);
  const double share =
      static_cast<double>(voxelCount(info.extent)) / voxelCount(source->info().extent);
  for (std::int64_t* count : {&levels.saturatedVoxels, &levels.nonFiniteVoxels,
                              &levels.negativeVoxels, &levels.filledVoxels}) {
    *count = std::llround(*count / share);
  }
  return levels;
}

Levels withWhatIsIn(const Volume& part, Levels levels, const std::stop_token& stop) {
  const Levels own = levelsAbove(part, {levels.background}, stop);
  levels.nonFiniteVoxels = std::max(levels.nonFiniteVoxels, own.nonFiniteVoxels);
  levels.lowest = std::min(levels.lowest, own.lowest);
  if (own.saturation > levels.saturation) {
    levels.saturation = own.saturation;
    levels.saturatedVoxels = own.saturatedVoxels;
  }
  if (!levels.hasSignal) {
    levels.hasSignal = own.hasSignal;
    levels.scale = own.scale;
  }
  return levels;
}

}  // namespace limpid::ui
