#include "core/steps/kinds/chromatic.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/options/number_text.h"
#include "core/steps/settings.h"
#include "core/steps/stage.h"

namespace limpid::step {
namespace {

constexpr parameters::Number kOffsetShift{{"shift"}, -100, 100, " um"};
constexpr parameters::Number kOffsetMagnification{{"magnification"}, 0.9, 1.1};
constexpr parameters::Number kOffsetRotation{{"rotation"}, -10, 10, " degrees"};
constexpr parameters::Number kOffsetEmission{{"emission"}, 200, 2500, " nm"};

std::vector<double> rowOfOffset(const ChannelOffset& offset) {
  std::vector row{offset.shift.x,       offset.shift.y,  offset.shift.z,
                  offset.magnification, offset.rotation, offset.emission.value_or(0)};
  row.resize(offset.emission ? 6 : offset != ChannelOffset{offset.shift} ? 5 : 3);
  return row;
}

ChannelOffset offsetOfRow(const std::vector<double>& row) {
  if (row.size() != 3 && row.size() != 5 && row.size() != 6) {
    throw UsageError(
        fmt::format("A row has {}. Give X, Y and Z in micrometres, and then perhaps magnification "
                    "and rotation, with a row for each channel.",
                    counted(std::ssize(row), "number")));
  }
  return {{row[0], row[1], row[2]},
          row.size() > 3 ? row[3] : 1,
          row.size() > 3 ? row[4] : 0,
          row.size() > 5 ? std::optional(row[5]) : std::nullopt};
}

void checkOffsets(const std::vector<ChannelOffset>& offsets) {
  for (const ChannelOffset& offset : offsets) {
    std::ranges::for_each(kAxes, [&](int axis) { kOffsetShift.check(offset.shift[axis]); });
    kOffsetMagnification.check(offset.magnification);
    kOffsetRotation.check(offset.rotation);
    kOffsetEmission.check(offset.emission.value_or(kOffsetEmission.least));
  }
}

/// NumPy's order is Z, Y, X.
void refuseOtherOrder(const std::string& text) {
  const std::string heading = toLowerCase(text.substr(0, text.find('\n')));
  const std::array places{heading.find('x'), heading.find('y'), heading.find('z')};
  if (std::ranges::max(places) < heading.size() && !std::ranges::is_sorted(places)) {
    throw UsageError("The heading has X, Y and Z in another order. Put the columns in that one.");
  }
}

Spelling<std::vector<ChannelOffset>> asOffsets() {
  const auto read = [](const std::string& text) {
    refuseOtherOrder(text);
    return mapped(parseNumberRows(text), offsetOfRow);
  };
  const auto line = [](const ChannelOffset& offset) {
    return fmt::format("{}", fmt::join(rowOfOffset(offset), " "));
  };
  return {
      {"offsets",
       "A row for each channel, such as \"0 0 0; 0.05 0 0.2\": X, Y and Z in micrometres by which "
       "it lies off, and then perhaps magnification, rotation in degrees, and its emission.",
       "Off by X Y Z, µm"},
      "ROWS|FILE",
      [](const auto& all) { return Json(mapped(all, rowOfOffset)); },
      [=](const JsonField& field) { return read(field.listAsText()); },
      [=](const auto& all) { return fmt::format("{}", fmt::join(mapped(all, line), "\n")); },
      [=](const GivenFlag& flag) { return read(flag.text); },
      checkOffsets,
      Form::Rows};
}

/// `usual` wins a tie.
ChannelOffset offsetByEmission(const std::vector<ChannelOffset>& offsets, double emission,
                               const ChannelOffset& usual) {
  const auto distance = [&](const ChannelOffset& each) {
    return std::abs(each.emission.value_or(0) - emission);
  };
  const ChannelOffset nearest = std::ranges::min(offsets, {}, distance);
  if (distance(nearest) > kSameEmission) {
    throw UsageError(
        fmt::format("It was not measured for the channel at {:g} nm. Measure it on beads with that "
                    "channel, or remove it.",
                    emission));
  }
  return distance(usual) == distance(nearest) ? usual : nearest;
}

}  // namespace

StepKind Chromatic::describe() {
  constexpr parameters::Choice<Scan, 3> kScan{
      {"scan",
       "How the planes ran when the offsets were measured. Z is reversed for a file that states "
       "the other way.",
       "Measured"},
      {"like-the-stack", "into-sample", "to-coverslip"}};
  return {
      .title = "Chromatic correction",
      .help =
          "Puts the channels on top of each other, by offsets that are typed or measured on beads.",
      .place = Place::UsuallyAfter,
      .settings = {setting(&Chromatic::offsets, asOffsets(),
                           {{kName, Effect::Adds, "Corrects the channels' offsets."}}),
                   setting(&Chromatic::scan, asChoice(kScan),
                           {{"chromatic-scan", Effect::Changes}}),
                   interpolationSetting<Chromatic>()},
      .countsInMicrometres = true};
}

std::vector<ChannelOffset> Chromatic::offsetsFor(const StackInfo& stack) const {
  std::vector<ChannelOffset> each(stack.channels);
  const bool hasEmissions =
      std::ranges::all_of(offsets, [](const auto& one) { return one.emission.has_value(); });
  const std::int64_t fluorescent = std::ssize(fluorescentChannels(stack));
  const bool forAll = std::ssize(offsets) == stack.channels;
  for (std::int64_t index = 0, place = 0; index < stack.channels && !offsets.empty(); ++index) {
    const ChannelInfo channel = stack.channel(index);
    if (channel.isTransmitted() && (!forAll || hasEmissions)) {
      continue;
    }
    const ChannelOffset& inOrder = offsets[std::min(place++, std::ssize(offsets) - 1)];
    if (hasEmissions && channel.emission) {
      each[index] = offsetByEmission(offsets, *channel.emission, inOrder);
    } else if (std::ssize(offsets) == fluorescent || (forAll && !hasEmissions)) {
      each[index] = inOrder;
    } else {
      throw UsageError(fmt::format("It has {}, and the stack has {}. Give a row for each.",
                                   counted(std::ssize(offsets), "row"),
                                   counted(stack.channels, "channel")));
    }
  }
  return each;
}

void Chromatic::reshape(const StackInfo& stack) const {
  offsetsFor(stack);
  if (!stack.voxelSize.x || !stack.voxelSize.y || (!stack.voxelSize.z && stack.extent.z > 1)) {
    throw UsageError("It counts in micrometres, and the voxel size is not stated. Give that.");
  }
}

Stage Chromatic::fit(const Fitting& to) const {
  const StackInfo& stack = to.stack;
  // A crop does not move the optical axis.
  Vector3 middle = to.file.origin - stack.origin;
  for (const int axis : {0, 1}) {
    middle[axis] += (to.file.extent[axis] - 1) * sideOf(to.file, axis) / 2;
  }
  middle.z = 0;
  const bool isReversed =
      scan != Scan::LikeTheStack && stack.scan.nearsCoverslip == (scan == Scan::IntoSample);
  std::vector<Resampling> plans;
  for (ChannelOffset offset : offsetsFor(stack)) {
    offset.shift.z *= stack.extent.z == 1 ? 0 : isReversed ? -1 : 1;
    plans.push_back(planTransform(stack.extent, stack.voxelSize, inverse(offset.about(middle))));
    plans.back().interpolation = interpolation;
    plans.back().edges = Edges::Valid;  // A cubic would ring against the zeros outside.
  }
  return resamplingStage(std::move(plans), Series::Channels);
}

}  // namespace limpid::step
