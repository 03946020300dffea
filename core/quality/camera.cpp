#include "core/quality/camera.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"

namespace limpid {
namespace {

/// The noise in a few hundred neighbouring voxels.
struct Block {
  double mean = 0;
  double variance = 0;  ///< At the highest frequency of every axis, where optics pass no detail.
  Vector3 smoothed;     ///< The same, but at low frequencies along one axis.
};

/// Responses at one voxel. Each filter has unit power, so white noise gives each its variance.
struct Responses {
  double mean = 0;
  double rough = 0;
  Vector3 smoothed;
};

Responses responsesAt(const float* centre, Index3 strides, Index3 reach) {
  constexpr std::array kTaps{0.40824829046, 0.81649658093, 0.40824829046};
  Responses sum;
  forEachIndex(reach + reach + Index3{1, 1, 1}, [&](Index3 tap) {
    const Index3 at = tap - reach;
    const double value = centre[at.x + at.y * strides.y + at.z * strides.z];
    double weight = 1;
    for (const int axis : kAxes) {
      weight *= reach[axis] == 0 ? 1 : at[axis] == 0 ? kTaps[1] : -kTaps[0];
    }
    sum.mean += weight * weight * value;
    sum.rough += weight * value;
    for (const int axis : kAxes) {
      sum.smoothed[axis] += (at[axis] == 0 ? weight : -weight) * value;
    }
  });
  return sum;
}

Block measureBlock(const Volume& part, const Box& box, Index3 reach) {
  const Index3 extent = part.extent();
  const double share = 1 / static_cast<double>(voxelCount(box.extent));
  const float* first = &part.voxels()[linearIndex(box.origin, extent)];
  Block block;
  forEachIndex(box.extent, [&](Index3 at) {
    const Responses found =
        responsesAt(first + linearIndex(at, extent), {1, extent.x, extent.x * extent.y}, reach);
    block.mean += share * found.mean;
    block.variance += share * found.rough * found.rough;
    for (const int axis : kAxes) {
      block.smoothed[axis] += share * found.smoothed[axis] * found.smoothed[axis];
    }
  });
  return block;
}

void addBlocks(const Volume& part, std::vector<Block>& blocks) {
  const Index3 extent = part.extent();
  const Index3 wanted = extent.z < 6 ? Index3{12, 12, 3} : Index3{8, 8, 4};
  Index3 reach;
  Index3 side;
  Index3 count;
  for (const int axis : kAxes) {
    reach[axis] = extent[axis] >= 3 ? 1 : 0;
    side[axis] = std::min(wanted[axis], extent[axis] - 2 * reach[axis]);
    count[axis] = (extent[axis] - 2 * reach[axis]) / side[axis];
  }
  const std::size_t first = blocks.size();
  blocks.resize(first + voxelCount(count));
  parallelFor(voxelCount(count), [&](std::int64_t i) {
    const Index3 at{i % count.x * side.x, i / count.x % count.y * side.y,
                    i / (count.x * count.y) * side.z};
    blocks[first + i] = measureBlock(part, {reach + at, side}, reach);
  });
}

/// From the darkest to the brightest, without those that are clipped flat or not measured.
std::vector<Block> usableBlocks(std::span<const Volume* const> parts) {
  std::vector<Block> blocks;
  for (const Volume* part : parts) {
    addBlocks(*part, blocks);
  }
  std::erase_if(blocks, [](const Block& block) {
    constexpr double kRounding = 1e-12;
    return !std::isfinite(block.variance) || block.variance <= kRounding * block.mean * block.mean;
  });
  std::ranges::stable_sort(blocks, {}, &Block::mean);
  return blocks;
}

struct Line {
  double slope = 0;
  double intercept = 0;
  double slopeError = 0;

  double at(double mean) const { return intercept + slope * mean; }
};

/// Least squares with each block's error in proportion to its `expected` variance. Blocks far above
/// that hold hot pixels or detail.
template <class Expected>
Line fitOnce(std::span<const Block> blocks, std::optional<double> slope, const Expected& expected) {
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (const Block& block : blocks) {
      const double variance = expected(block);
      total += block.variance < 4 * variance ? term(block) / (variance * variance) : 0;
    }
    return total;
  };
  const double weight = sum([](const Block&) { return 1.0; });
  const double mean = sum([](const Block& b) { return b.mean; }) / weight;
  const double variance = sum([](const Block& b) { return b.variance; }) / weight;
  const double spread = sum([&](const Block& b) { return std::pow(b.mean - mean, 2); });
  Line line{
      slope.value_or(sum([&](const Block& b) { return (b.mean - mean) * b.variance; }) / spread)};
  line.intercept = variance - line.slope * mean;
  const double scatter =
      sum([&](const Block& b) { return std::pow(b.variance - line.at(b.mean), 2); });
  line.slopeError = slope ? 0 : std::sqrt(scatter / static_cast<double>(blocks.size()) / spread);
  return line;
}

double medianOf(std::span<const Block> blocks, const auto& valueOf) {
  std::vector<double> values(blocks.size());
  std::ranges::transform(blocks, values.begin(), valueOf);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

Line fitLine(std::span<const Block> blocks, std::optional<double> slope) {
  const double least = medianOf(blocks.first(blocks.size() / 8), &Block::variance) / 2;
  Line line =
      fitOnce(blocks, slope, [&](const Block& block) { return std::max(block.variance, least); });
  for (int round = 0; round < 6; ++round) {
    line = fitOnce(blocks, slope,
                   [&](const Block& block) { return std::max(line.at(block.mean), least); });
  }
  return line;
}

/// How much stronger the noise is at low frequencies, which the solver sees, than at the highest.
double noiseColour(std::span<const Block> blocks, Index3 extent) {
  // Only a second axis keeps the sample's detail out of a smoothed response.
  if (std::ranges::count_if(kAxes, [&](int axis) { return extent[axis] >= 3; }) < 2) {
    return 1;
  }
  double colour = 1;
  for (const int axis : kAxes) {
    const double ratio = medianOf(blocks.first(blocks.size() / 2), [&](const Block& block) {
      return block.smoothed[axis] / block.variance;
    });
    colour *= std::abs(ratio - 1) > 0.15 ? ratio : 1;
  }
  return colour;
}

bool grows(const Line& line, std::span<const Block> blocks) {
  const double dark = line.at(blocks.front().mean);
  const double bright = line.at(blocks.back().mean);
  const bool wideRange = blocks.back().mean - blocks.front().mean > 10 * std::sqrt(bright);
  return line.slope > 3 * line.slopeError && (!wideRange || bright >= 1.2 * dark);
}

/// Whether the line holds at every brightness.
bool follows(const Line& line, std::span<const Block> blocks) {
  const std::size_t groups = std::clamp<std::size_t>(blocks.size() / 32, 1, 8);
  const std::size_t size = blocks.size() / groups;
  for (std::size_t group = 0; group < groups; ++group) {
    const double ratio = medianOf(blocks.subspan(group * size, size), [&](const Block& block) {
      return line.at(block.mean) / block.variance;
    });
    if (ratio < 0.6 || ratio > 1.7) {
      return false;
    }
  }
  return true;
}

}  // namespace

Camera fitCamera(std::span<const Volume* const> parts, std::optional<double> gain) {
  const std::vector<Block> blocks = usableBlocks(parts);
  if (blocks.size() < 8) {
    return {.gain = gain.value_or(1),
            .doubt = "too few voxels show any noise",
            .gainIsGiven = gain.has_value()};
  }
  const Line line = fitLine(blocks, gain);
  if (!gain && !grows(line, blocks)) {
    return {.doubt = "the noise does not grow with brightness"};
  }
  const double colour = noiseColour(blocks, parts.front()->extent());
  Camera camera{.gain = gain.value_or(line.slope * colour),
                .offset = -line.intercept / line.slope,
                .gainIsGiven = gain.has_value()};
  if (colour > 2 || colour < 0.5) {
    camera.doubt = "neighbouring voxels share their noise";
  } else if (!follows(line, blocks)) {
    camera.doubt = gain ? "the noise does not follow the given gain"
                        : "the noise does not grow in step with brightness";
  }
  return camera;
}

std::string describeCamera(const Camera& camera) {
  return fmt::format("gain {:.3g} counts a photon ({}), offset {:.4g}", camera.gain,
                     camera.gainIsGiven ? "as given" : "fitted", camera.offset);
}

std::string describeDoubt(const Camera& camera) {
  return fmt::format(
      "The data are not photon-like: {}. They may already be processed, such as smoothed, "
      "resampled or deconvolved, or be too coarsely digitised.",
      camera.doubt);
}

}  // namespace limpid
