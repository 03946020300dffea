#include "ui/model/contrast.h"

#include <algorithm>
#include "core/base/mapped.h"
#include "core/picture/channel_colours.h"

namespace limpid::ui {
namespace {

Limits shifted(Limits limits, double by) {
  return {limits.low + by, limits.high + by};
}

}  // namespace

void Contrast::Channel::fit(Side side) {
  Range& range = (*this)[side];
  if (!range.histogram) {
    return;
  }
  range.limits = range.histogram->usable;
  if (side == Side::Result) {
    // A preview of an empty corner must not be stretched until its noise looks like structure.
    range.limits = {0, std::max(range.limits.high, raw.limits.high - background)};
  }
}

void Contrast::reset(const StackInfo& stack) {
  channels_ = mapped(usualColours(stack), [](ColourMap map) { return Channel{.map = map}; });
  emit changed();
}

void Contrast::follow(Side side, const Patch& patch, bool settled) {
  if (!patch.histogram) {
    return;
  }
  Channel& channel = channels_[patch.frame.channel];
  channel[side].histogram = patch.histogram;
  if (channel[side].hold == Hold::Following) {
    channel.fit(side);
    channel[side].hold = settled ? Hold::Fitted : Hold::Following;
  }
}

void Contrast::setBackground(std::int64_t channel, double background, bool keepsScale) {
  channels_[channel].keepsScale = keepsScale;
  channels_[channel].background = background;
}

void Contrast::expectNewResult() {
  for (Channel& channel : channels_) {
    if (channel.result.hold == Hold::Fitted) {
      channel.result.hold = Hold::Following;
    }
  }
}

Tone Contrast::tone(Side side, std::int64_t channel) const {
  const Channel& chosen = channels_[channel];
  const bool borrowed =
      side == Side::Result && (sameScale_ || chosen.keepsScale || !chosen.result.histogram);
  return {borrowed ? shifted(chosen.raw.limits, -chosen.background) : chosen[side].limits,
          chosen.gamma, chosen.map};
}

const std::shared_ptr<const Histogram>& Contrast::histogram(Side side, std::int64_t channel) const {
  return channels_[channel][side].histogram;
}

void Contrast::setLimits(Side side, std::int64_t channel, Limits limits) {
  if (limits.high > limits.low) {
    Channel& chosen = channels_[channel];
    const bool borrowed = side == Side::Result && (sameScale_ || chosen.keepsScale);
    Range& range = borrowed ? chosen.raw : chosen[side];
    range.limits = borrowed ? shifted(limits, chosen.background) : limits;
    range.hold = Hold::SetByUser;
  }
  emit changed();
}

void Contrast::fit() {
  for (Channel& channel : channels_) {
    for (const Side side : {Side::Raw, Side::Result}) {
      channel.fit(side);
      channel[side].hold = Hold::Following;
    }
  }
  emit changed();
}

void Contrast::showFullRange() {
  for (Channel& channel : channels_) {
    channel.gamma = 1;
    for (Range* range : {&channel.raw, &channel.result}) {
      if (range->histogram) {
        range->limits = range->histogram->range;
        range->hold = Hold::SetByUser;
      }
    }
  }
  emit changed();
}

}  // namespace limpid::ui
