#include "core/camera/noise_blocks.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/camera/scans.h"

namespace limpid {
namespace {

/// Empty if too little of it was measured, or any of it saturated.
std::optional<NoiseBlock> blockOf(const NoiseTally& tally, Index3 extent, double ceiling) {
  const std::int64_t all = voxelCount(extent);
  if (tally.highest >= ceiling || 4 * tally.voxels < 3 * all || 8 * tally.responses < all) {
    return std::nullopt;
  }
  const double voxels = tally.voxels;
  const double responses = tally.responses;
  const double level = tally.sum / voxels;
  const auto contrast = [&](int i) {
    return (tally.contrasts[i] - tally.signs[i] * level) / voxels;
  };
  return NoiseBlock{.level = tally.base + level,
                    .lowest = tally.lowest,
                    .step = tally.step,
                    .spread = std::max(tally.squares / voxels - level * level, 0.0),
                    .twist = contrast(2),
                    .tilt = std::hypot(contrast(0), contrast(1)) / std::numbers::sqrt2,
                    .variance = tally.variance / responses,
                    .smoothed = {tally.smoothed.x / responses, tally.smoothed.y / responses,
                                 tally.smoothed.z / responses},
                    .mean = tally.base + tally.mean / responses};
}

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
    return hasFill_ && tally.responses < voxelCount(box.extent)
               ? std::nullopt
               : blockOf(tally, box.extent, ceiling);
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

/// Calls `use` with each box that is measured in a patch of `extent`.
void forEachBlock(Index3 extent, Index3 wanted, const auto& use) {
  Box box;
  Index3 counts;
  Index3 slack;
  for (const int axis : kAxes) {
    box.origin[axis] = extent[axis] >= 3 ? 1 : 0;
    const std::int64_t inside = extent[axis] - 2 * box.origin[axis];
    box.extent[axis] = std::min(wanted[axis], inside);
    counts[axis] = inside / box.extent[axis];
    slack[axis] = inside - box.extent[axis];
  }
  forEachIndex(counts, [&](Index3 at) {
    for (const int axis : kAxes) {
      at[axis] = slack[axis] * at[axis] / std::max<std::int64_t>(counts[axis] - 1, 1);
    }
    use(Box{box.origin + at, box.extent});
  });
}

std::vector<NoiseBlock> blocksOnGpu(const FrameParts& frame, const Defects& defects,
                                    double ceiling) {
  std::vector<Box> boxes;
  for (const Box& patch : frame.patches()) {
    forEachBlock(patch.extent, blockExtent(frame.extent()),
                 [&](const Box& box) { boxes.push_back({patch.origin + box.origin, box.extent}); });
  }
  const std::vector<NoiseTally> tallies =
      scanOnGpu(withMarks(*frame.resident(), defects), &CameraScans::noise, boxes);
  std::vector<NoiseBlock> blocks;
  blocks.reserve(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (const auto block = blockOf(tallies[i], boxes[i].extent, ceiling)) {
      blocks.push_back(*block);
    }
  }
  return blocks;
}

}  // namespace

std::vector<NoiseBlock> sampleNoise(const FrameParts& frame, const Defects& defects) {
  const double ceiling =
      defects.saturation ? defects.saturation->ceiling : std::numeric_limits<double>::infinity();
  if (frame.resident() && !defects.fill) {
    return blocksOnGpu(frame, defects, ceiling);
  }
  std::vector<std::vector<NoiseBlock>> ofPatches(frame.patches().size());
  frame.forEachPatch([&](std::size_t index, const Volume& voxels, Index3 origin) {
    const Volume marked = markDefects(voxels, origin, defects, Gaps::Inferred);
    const Patch patch(marked);
    forEachBlock(voxels.extent(), blockExtent(frame.extent()), [&](const Box& box) {
      if (const auto block = patch.measure(box, ceiling)) {
        ofPatches[index].push_back(*block);
      }
    });
  });
  std::vector<NoiseBlock> blocks;
  for (const std::vector<NoiseBlock>& more : ofPatches) {
    blocks.insert(blocks.end(), more.begin(), more.end());
  }
  return blocks;
}

}  // namespace limpid
