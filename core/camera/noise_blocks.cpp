#include "core/camera/noise_blocks.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/mapped.h"
#include "core/camera/scans.h"

namespace limpid {
namespace {

constexpr Taps kRough = Taps::rough();
constexpr Taps kSmooth = Taps::smooth();
constexpr Taps kSquared = Taps::squared();

/// A patch's voxels, less a level that keeps an offset out of the rounding.
class Patch {
 public:
  explicit Patch(const Volume& marked)
      : extent_(marked.extent()),
        counts_(marked.voxels()),
        voxels_(counts_.begin(), counts_.end()) {
    const auto first = std::ranges::find_if(voxels_, [](float v) { return std::isfinite(v); });
    base_ = first == voxels_.end() ? 0 : *first;
    for (float& value : voxels_) {
      value -= base_;
    }
    hasFill_ = std::ranges::count(counts_, marks::kFill) > 0;
    const auto alongXY = [&](const Taps& x, const Taps& y) {
      return filtered(filtered(voxels_, x, 0), y, 1);
    };
    const std::vector<float> rough = alongXY(kRough, kRough);
    rough_ = filtered(rough, kRough, 2);
    smoothed_ = {filtered(alongXY(kSmooth, kRough), kRough, 2),
                 filtered(alongXY(kRough, kSmooth), kRough, 2), filtered(rough, kSmooth, 2)};
    mean_ = filtered(alongXY(kSquared, kSquared), kSquared, 2);
  }

  std::optional<NoiseBlock> measure(const Box& box, double ceiling) const {
    NoiseTally tally{.base = base_};
    forEachIndex(box.extent, [&](Index3 at) {
      const std::int64_t i = linearIndex(box.origin + at, extent_);
      tally.addVoxel(at, box.extent, counts_[i], counts_[at.x > 0 ? i - 1 : i]);
      tally.addResponses(mean_[i], rough_[i], {smoothed_.x[i], smoothed_.y[i], smoothed_.z[i]});
    });
    // Whatever was blended with fill, and was missed, would pass for noise.
    const bool nearFill = hasFill_ && tally.responses < voxelCount(box.extent);
    return nearFill || !tally.isUsable(box.extent, ceiling) ? std::nullopt
                                                            : std::optional(tally.block());
  }

 private:
  /// It means nothing at the patch's faces. An axis that is too short is left alone.
  std::vector<float> filtered(const std::vector<float>& from, const Taps& taps, int axis) const {
    if (extent_[axis] < 3) {
      return from;
    }
    const std::int64_t stride = axis == 0 ? 1 : axis == 1 ? extent_.x : extent_.x * extent_.y;
    std::vector<float> to(from.size());
    for (std::int64_t i = stride; i < std::ssize(from) - stride; ++i) {
      to[i] = taps(from[i - stride], from[i], from[i + stride]);
    }
    return to;
  }

  Index3 extent_;
  std::span<const float> counts_;
  std::vector<float> voxels_;
  float base_ = 0;
  bool hasFill_ = false;
  std::vector<float> rough_;
  Triple<std::vector<float>> smoothed_;
  std::vector<float> mean_;
};

/// Large enough to average noise away, small enough to fit between the structures of a small stack.
Index3 blockExtent(Index3 frame) {
  constexpr std::int64_t kEnoughBlocks = 400;
  const std::int64_t depth = frame.z >= 6 ? 4 : frame.z >= 4 ? 2 : 1;
  Index3 block = depth == 4 ? Index3{8, 8, 4} : depth == 2 ? Index3{10, 10, 2} : Index3{16, 16, 1};
  while (voxelCount(frame) < kEnoughBlocks * voxelCount(block) && block.x > 4) {
    block = {block.x - 2, block.y - 2, block.x == 6 ? std::min<std::int64_t>(depth, 2) : depth};
  }
  return block;
}

/// Where blocks lie along one axis of a patch.
std::vector<Stretch> blocksAlong(std::int64_t length, std::int64_t wanted) {
  const std::int64_t margin = length >= 3 ? 1 : 0;
  const std::int64_t inside = length - 2 * margin;
  const std::int64_t side = std::min(wanted, inside);
  const std::int64_t count = inside / side;
  return tabulated(count, [&](std::int64_t index) {
    return Stretch{margin + (inside - side) * index / std::max<std::int64_t>(count - 1, 1), side};
  });
}

/// The patches form a grid, and so do their blocks.
Cells blocksOfPatches(const FrameParts& frame) {
  Cells cells;
  for (const int axis : kAxes) {
    std::map<std::int64_t, std::int64_t> lengths;
    for (const Box& patch : frame.patches()) {
      lengths[patch.origin[axis]] = patch.extent[axis];
    }
    for (const auto [start, length] : lengths) {
      for (const Stretch block : blocksAlong(length, blockExtent(frame.extent())[axis])) {
        cells[axis].push_back({start + block.start, block.length});
      }
    }
  }
  return cells;
}

}  // namespace

std::vector<NoiseBlock> sampleNoise(const FrameParts& frame, const Defects& defects) {
  std::vector<NoiseBlock> copy;
  useNoise(frame, defects, [&](auto blocks) { copy.assign(blocks.begin(), blocks.end()); });
  return copy;
}

void useNoise(const FrameParts& frame, const Defects& defects, const UseBlocks& use) {
  const double ceiling =
      defects.saturation ? defects.saturation->ceiling : std::numeric_limits<double>::infinity();
  if (frame.resident() && !defects.fill) {
    scanOnGpu(withMarks(*frame.resident(), defects), &CameraScans::noise, blocksOfPatches(frame),
              ceiling, use);
    return;
  }
  std::vector<std::vector<NoiseBlock>> ofPatches(frame.patches().size());
  frame.forEachPatch([&](std::size_t index, const Volume& voxels, Index3 origin) {
    const Volume marked = markDefects(voxels, origin, defects, Gaps::Inferred);
    const Patch patch(marked);
    const auto along = [&](int axis) {
      return blocksAlong(voxels.extent()[axis], blockExtent(frame.extent())[axis]);
    };
    const Cells cells{along(0), along(1), along(2)};
    forEachIndex(countsOf(cells), [&](Index3 at) {
      if (const auto block =
              patch.measure(boxOf(cells.x[at.x], cells.y[at.y], cells.z[at.z]), ceiling)) {
        ofPatches[index].push_back(*block);
      }
    });
  });
  std::vector<NoiseBlock> blocks;
  for (const std::vector<NoiseBlock>& more : ofPatches) {
    blocks.insert(blocks.end(), more.begin(), more.end());
  }
  use(blocks);
}

}  // namespace limpid
