#include "core/psf/chromatic/chromatic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/psf/chromatic/bead_centres.h"

namespace limpid {
namespace {

constexpr std::ptrdiff_t kFewestPairs = 6;
constexpr double kWantedAccuracy = 0.1;

Vector3 sidesOfVoxel(const StackInfo& stack) {
  return {sideOf(stack, 0), sideOf(stack, 1), sideOf(stack, 2)};
}

Vector3 halfField(const StackInfo& stack) {
  return scaling(sidesOfVoxel(stack))(
      scaling({0.5, 0.5, 0.5})(toVector(stack.extent - Index3{1, 1, 1})));
}

std::vector<std::int64_t> channelsWithBeads(const StackInfo& stack) {
  std::vector<std::int64_t> channels = fluorescentChannels(stack);
  if (channels.size() < 2) {
    throw Error(
        "The beads have one fluorescent channel. Record them in every channel, in one file.");
  }
  if (!stack.voxelSize.x || !stack.voxelSize.y || (!stack.voxelSize.z && stack.extent.z > 1)) {
    throw Error(fmt::format("The beads' file does not state its voxel size. Give it ({}).",
                            controlFor("voxel-size")));
  }
  if (stack.scan.sheetAngle) {
    throw Error(
        "The beads' planes are sheared. Deskew them as the stacks will be, and measure that.");
  }
  return channels;
}

void measureErrors(ChannelAlignment& found, const StackInfo& stack) {
  const auto count = static_cast<double>(found.pairs.size());
  Vector3 mean;
  for (const BeadPair& pair : found.pairs) {
    for (const int axis : kAxes) {
      mean[axis] += pair.reference[axis] / count;
      found.residual[axis] +=
          std::pow(pair.residualOf(found.offset)[axis] / sideOf(stack, axis), 2) / count;
    }
  }
  double spread = 0;
  for (const BeadPair& pair : found.pairs) {
    spread += std::pow(std::hypot(pair.reference.x - mean.x, pair.reference.y - mean.y), 2);
  }
  const Vector3 half = halfField(stack);
  const double corner = std::hypot(half.x + std::abs(mean.x), half.y + std::abs(mean.y));
  const double lateral = (found.residual.x + found.residual.y) / 2 * count / (count - 2) *
                         (1 / count + corner * corner / spread);
  found.uncertainty = std::sqrt(std::max(lateral, found.residual.z / (count - 1)));
  for (const int axis : kAxes) {
    found.residual[axis] = std::sqrt(found.residual[axis]);
  }
}

/// The largest mean residual in a ninth of the field that noise does not explain, in voxels.
double unmodelledOffset(const ChannelAlignment& found, const StackInfo& stack) {
  constexpr double kStandardErrors = 3.5;
  const Vector3 half = halfField(stack);
  std::map<std::pair<long, long>, std::vector<Vector3>> ninths;
  for (const BeadPair& pair : found.pairs) {
    ninths[{std::lround(1.5 * pair.reference.x / half.x),
            std::lround(1.5 * pair.reference.y / half.y)}]
        .push_back(pair.residualOf(found.offset));
  }
  double largest = 0;
  for (const int axis : kAxes) {
    std::vector<std::pair<double, double>> meansAndCounts;
    double scatter = 0;
    for (const auto& [ninth, residuals] : ninths) {
      double mean = 0;
      for (const Vector3 each : residuals) {
        mean += each[axis] / std::ssize(residuals);
      }
      for (const Vector3 each : residuals) {
        scatter += std::pow(each[axis] - mean, 2);
      }
      meansAndCounts.emplace_back(std::abs(mean), residuals.size());
    }
    const auto freedom = std::ssize(found.pairs) - std::ssize(ninths);
    for (const auto& [mean, count] : meansAndCounts) {
      if (freedom >= kFewestPairs &&
          mean > kStandardErrors * std::sqrt(scatter / freedom / count)) {
        largest = std::max(largest, mean / sideOf(stack, axis));
      }
    }
  }
  return largest;
}

void addWarnings(const ChannelAlignment& found, ChromaticMeasurement& to) {
  const auto warn = [&](std::string text) {
    to.warnings.push_back({Note::Topic::Steps, std::move(text), true});
  };
  if (const double left = unmodelledOffset(found, to.stack); left > kWantedAccuracy) {
    warn(
        fmt::format("Channel {} stays {:.2f} voxels off in a part of the field. It differs by more "
                    "than shift, magnification and rotation.",
                    found.channel + 1, left));
  } else if (2 * found.uncertainty > kWantedAccuracy) {
    warn(
        fmt::format("Channel {} may be {:.2f} voxels off. Record more or brighter beads, spread "
                    "over the whole field.",
                    found.channel + 1, 2 * found.uncertainty));
  }
}

/// To the digits that beads can tell.
ChannelOffset roundedOffset(ChannelOffset offset) {
  const auto round = [](double& value, double scale) {
    value = std::round(value * scale) / scale + 0.0;
  };
  for (const int axis : kAxes) {
    round(offset.shift[axis], 1e4);
  }
  round(offset.magnification, 1e6);
  round(offset.rotation, 1e4);
  return offset;
}

}  // namespace

ChromaticMeasurement measureChromatic(const Source& beads, const VoxelSize& voxelSize,
                                      std::optional<std::int64_t> reference,
                                      const Observer& observer) {
  ChromaticMeasurement result{withVoxelSize(beads.info(), voxelSize)};
  const StackInfo& stack = result.stack;
  const std::vector<std::int64_t> channels = channelsWithBeads(stack);
  result.reference = reference.value_or(channels.front());
  if (std::ranges::count(channels, result.reference) == 0) {
    throw UsageError(
        fmt::format("The beads have no fluorescent channel {}.", result.reference + 1));
  }
  const Vector3 half = halfField(stack);
  const Affine toField = translation(Vector3() - half) * scaling(sidesOfVoxel(stack));
  std::map<std::int64_t, std::vector<Vector3>> centres;
  for (const std::int64_t channel : channels) {
    centres[channel] =
        mapped(beadCentres(readVolume(beads, {0, channel}, wholeBox(stack.extent), observer.stop),
                           observer.stop),
               toField);
    observer.progress(1.0 * std::ssize(centres) / std::ssize(channels));
  }
  const std::vector<Vector3>& fixed = centres[result.reference];
  for (const std::int64_t channel : channels) {
    ChannelAlignment& found = result.channels.emplace_back(ChannelAlignment{channel});
    if (channel != result.reference) {
      const std::vector<Vector3>& own = centres[channel];
      found.pairs = pairBeads(fixed, own, sidesOfVoxel(stack), 2 * std::max(half.x, half.y));
      // Among very many spots, some pair up by chance.
      if (std::ssize(found.pairs) <
          std::max(kFewestPairs, std::min(std::ssize(fixed), std::ssize(own)) / 3)) {
        throw Error(fmt::format(
            "Only {} of the {} in channel {} match the {} in channel {}. Record at least {} beads "
            "that shine in every channel, well apart, with planes to spare above and below.",
            found.pairs.size(), counted(std::ssize(own), "spot"), channel + 1, fixed.size(),
            result.reference + 1, kFewestPairs));
      }
      found.offset = roundedOffset(fitOffset(found.pairs));
      measureErrors(found, stack);
      addWarnings(found, result);
    }
  }
  if (std::ranges::all_of(
          channels, [&](auto channel) { return stack.channel(channel).emission.has_value(); })) {
    for (ChannelAlignment& found : result.channels) {
      found.offset.emission = std::round(*stack.channel(found.channel).emission);
    }
  }
  if (stack.extent.z == 1) {
    result.warnings.push_back(
        {Note::Topic::Steps, "The beads are a single plane, so Z is not corrected.", true});
  }
  return result;
}

std::vector<std::vector<std::string>> tableOf(const ChromaticMeasurement& measurement) {
  std::vector<std::vector<std::string>> rows{{"Channel", "Shift X, Y, Z (um)", "Magnification",
                                              "Rotation (deg)", "Beads",
                                              "Residual X, Y, Z (voxels)"}};
  for (const auto& [channel, offset, pairs, residual, uncertainty] : measurement.channels) {
    const std::string name =
        fmt::format("{} {}", channel + 1, measurement.stack.channel(channel).name);
    if (pairs.empty()) {
      rows.push_back({name, "reference"});
    } else {
      rows.push_back(
          {name,
           fmt::format("{:.3f}, {:.3f}, {:.3f}", offset.shift.x, offset.shift.y, offset.shift.z),
           fmt::format("{:.5f}", offset.magnification), fmt::format("{:.3f}", offset.rotation),
           fmt::to_string(pairs.size()),
           fmt::format("{:.2f}, {:.2f}, {:.2f}", residual.x, residual.y, residual.z)});
    }
  }
  return rows;
}

}  // namespace limpid
