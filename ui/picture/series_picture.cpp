#include "ui/picture/series_picture.h"

#include <algorithm>
#include <cmath>

#include "core/image/blocks.h"
#include "core/image/stack_channels.h"

namespace limpid::ui {
namespace {

Box middleSliceOf(Index3 extent, int normal) {
  constexpr std::int64_t kLongestSide = 4096;
  Box box;
  for (const int axis : kAxes) {
    box.extent[axis] = axis == normal ? 1 : std::min(extent[axis], kLongestSide);
    box.origin[axis] = (extent[axis] - box.extent[axis]) / 2;
  }
  return box;
}

std::vector<std::int64_t> channelsToShow(const StackInfo& info) {
  constexpr std::size_t kMostChannels = 4;
  std::vector<std::int64_t> channels = fluorescentChannels(info);
  channels.resize(std::min(channels.size(), kMostChannels));
  return channels.empty() ? std::vector<std::int64_t>{0} : channels;
}

Limits limitsWithoutOutliers(std::vector<double> values) {
  std::ranges::sort(values);
  const double low = values[values.size() / 100];
  const double high = values[values.size() - 1 - values.size() / 500];
  return {low, high > low ? high : std::max(values.back(), low + 1)};
}

}  // namespace

RgbImage seriesPicture(const Source& source, const std::stop_token& stop) {
  constexpr std::int64_t kMostPixels = 256;
  constexpr std::array<ChannelColour, 4> kHues{
      {{0, 255, 0}, {255, 0, 255}, {0, 128, 255}, {255, 255, 0}}};
  const StackInfo& info = source.info();
  const int down = info.extent.y == 1 ? 2 : 1;
  const Box box = middleSliceOf(info.extent, 3 - down);
  const std::int64_t stride = divideUp(std::max(box.extent.x, box.extent[down]), kMostPixels);
  RgbImage image;
  image.width = divideUp(box.extent.x, stride);
  image.height = divideUp(box.extent[down], stride);
  image.pixels.resize(std::int64_t{image.width} * image.height);
  const std::vector<std::int64_t> channels = channelsToShow(info);
  for (std::size_t rank = 0; const std::int64_t channel : channels) {
    const Volume slice = readVolume(source, {.channel = channel}, box, stop);
    std::vector<double> values;
    forEachIndex({image.width, image.height, 1}, [&](Index3 pixel) {
      Index3 at{pixel.x * stride};
      at[down] = pixel.y * stride;
      values.push_back(isFiniteSample(slice.valueAt(at)) ? slice.valueAt(at) : 0);
    });
    const Quantiser level(limitsWithoutOutliers(values), 256);
    const ChannelColour hue = info.channel(channel).colour.value_or(
        channels.size() == 1 ? ChannelColour{255, 255, 255} : kHues[rank++]);
    for (std::size_t pixel = 0; pixel < values.size(); ++pixel) {
      for (const int part : {0, 1, 2}) {
        std::uint8_t& shown = image.pixels[pixel][part];
        shown = std::min(255, shown + level(values[pixel]) * hue[part] / 255);
      }
    }
  }
  return image;
}

}  // namespace limpid::ui
