#include "ui/picture/level_reader.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/image/blocks.h"
#include "core/io/stack_file.h"
#include "ui/picture/sampling.h"
#include "ui/work/disposal.h"

namespace limpid::ui {
namespace {

constexpr std::int64_t kMostBackdropVoxels = 1 << 24;
constexpr std::int64_t kThinnedSide = 384;
constexpr std::int64_t kSlabPlanes = 8;
constexpr std::int64_t kSlabMargin = 128;

/// Writers round the length of a level up or down. Zero if no whole factor gives it.
std::int64_t factorBetween(std::int64_t finer, std::int64_t coarser) {
  const std::int64_t least = finer / (coarser + 1) + 1;
  return divideUp(finer, least) >= coarser ? least : 0;
}

bool isSmall(const Source& source) {
  return voxelCount(source.info().extent) <= kMostBackdropVoxels;
}

}  // namespace

// A level that cannot be used only makes browsing slower.
const std::vector<LevelReader::Level>& LevelReader::levels() const {
  std::call_once(opened_, [this] {
    levels_ = {{source_}};
    try {
      while (std::shared_ptr<const Source> next = openCoarser(*levels_.back().source)) {
        Index3 factor = levels_.back().factor;
        const StackInfo& finer = levels_.back().source->info();
        for (const int axis : kAxes) {
          factor[axis] *= factorBetween(finer.extent[axis], next->info().extent[axis]);
        }
        if (voxelCount(factor) == 0 || next->info().channels != finer.channels ||
            next->info().timePoints != finer.timePoints) {
          return;
        }
        levels_.push_back({next, factor});
      }
    } catch (const Error&) {
      return;
    }
  });
  return levels_;
}

const LevelReader::Level& LevelReader::smallLevel() const {
  return *std::find_if(levels().begin(), levels().end() - 1,
                       [](const Level& level) { return isSmall(*level.source); });
}

Patch LevelReader::slab(Frame frame, const SliceGrid& grid, const std::stop_token& stop) const {
  const int normal = grid.normal;
  const std::array inPlane{acrossAxis(normal), downAxis(normal)};
  const Level& level = *std::find_if(levels().rbegin(), levels().rend(), [&](const Level& each) {
    return wholeBox(scaled(each.source->info().extent, each.factor)).contains(grid.box.origin) &&
           std::ranges::all_of(inPlane,
                               [&](int axis) { return each.factor[axis] <= grid.stride[axis]; });
  });
  Index3 stride{1, 1, 1};
  Index3 unit;
  unit[normal] = std::min(level.source->chunk()[normal], kSlabPlanes);
  for (const int axis : inPlane) {
    stride[axis] = grid.stride[axis] / level.factor[axis];
    unit[axis] = kSlabMargin * stride[axis];
  }
  const Blocks units(grid.box, scaled(unit, level.factor));
  const Index3 first = scaled(units.place(0), unit);
  const Box box = intersection({first, scaled(units.place(units.count() - 1), unit) + unit - first},
                               wholeBox(level.source->info().extent));
  const auto voxels = shareLarge(readEvery(*level.source, frame, box, stride, stop));
  return {
      .frame = frame,
      .origin = scaled(first, level.factor),
      .voxels = voxels,
      .histogram = normal == 2 ? std::make_shared<Histogram>(measureHistogram(*voxels)) : nullptr,
      .step = scaled(stride, level.factor),
      .normal = normal};
}

Patch LevelReader::backdrop(Frame frame, std::int64_t planes, const std::stop_token& stop) const {
  const Level& level = smallLevel();
  const Index3 extent = level.source->info().extent;
  const Index3 stride = isSmall(*level.source)
                            ? Index3{1, 1, 1}
                            : dividedUp(extent, {kThinnedSide, kThinnedSide, planes});
  // Each plane is from the middle of those that it stands for.
  Box box = wholeBox(extent);
  box.origin.z = (extent.z - 1) % stride.z / 2;
  box.extent.z -= box.origin.z;
  Patch patch = summarisedPatch(
      frame, {}, shareLarge(readEvery(*level.source, frame, box, stride, stop)), stop);
  patch.step = scaled(stride, level.factor);
  patch.isBackdrop = true;
  return patch;
}

bool LevelReader::thinsPlanes(std::int64_t planes) const {
  const Source& source = *smallLevel().source;
  return !isSmall(source) && planes < source.info().extent.z;
}

}  // namespace limpid::ui
