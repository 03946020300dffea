#include "ui/model/position.h"

#include <algorithm>

#include "core/base/mapped.h"
#include "core/picture/channel_colours.h"

namespace limpid::ui {

Index3 nearestIn(const Box& box, Index3 at) {
  for (const int axis : kAxes) {
    at[axis] = std::clamp(at[axis], box.origin[axis], box.end()[axis] - 1);
  }
  return at;
}

void Position::reset(const StackInfo& stack) {
  whole_ = wholeBox(stack.extent);
  last_ = {stack.timePoints - 1, stack.channels - 1};
  crosshair_ = {stack.extent.x / 2, stack.extent.y / 2, stack.extent.z / 2};
  const std::vector<std::int64_t> channels = usualChannels(stack);
  visible_ = {channels.begin(), channels.end()};
  frame_ = {.channel = channels.front()};
  profileCursor_.reset();
  pointer_.reset();
  line_.reset();
  emit changed();
}

void Position::reshape(const StackInfo& stack) {
  for (const int axis : kAxes) {
    crosshair_[axis] = (2 * crosshair_[axis] + 1) * stack.extent[axis] / (2 * whole_.extent[axis]);
  }
  whole_ = wholeBox(stack.extent);
  last_ = {stack.timePoints - 1, stack.channels - 1};
  pointer_.reset();
  line_.reset();
  visible_.erase(visible_.upper_bound(last_.channel), visible_.end());
  setFrame(frame_);
  emit changed();
}

void Position::step(int axis, std::int64_t voxels) {
  Index3 at = crosshair_;
  at[axis] += voxels;
  if (pointer_) {
    (*pointer_)[axis] = nearestIn(whole_, at)[axis];
  }
  setCrosshair(at);
}

void Position::setPointer(std::optional<Index3> at) {
  assign(pointer_, at && whole_.contains(*at) ? at : std::nullopt);
}

void Position::setFrame(Frame frame) {
  frame = {std::clamp<std::int64_t>(frame.time, 0, last_.time),
           std::clamp<std::int64_t>(frame.channel, 0, last_.channel)};
  if (visible_.size() == 1) {
    visible_.clear();
  }
  visible_.insert(frame.channel);
  assign(frame_, frame);
}

void Position::setVisible(std::int64_t channel, bool visible) {
  if (visible) {
    visible_.insert(channel);
  } else if (visible_.size() > 1) {
    visible_.erase(channel);
    frame_.channel = isVisible(frame_.channel) ? frame_.channel : *visible_.begin();
  }
  emit changed();
}

void Position::setComposite(bool composite) {
  visible_ = {frame_.channel};
  for (std::int64_t channel = 0; composite && channel <= last_.channel; ++channel) {
    visible_.insert(channel);
  }
  emit changed();
}

std::vector<Frame> Position::visibleFrames() const {
  return mapped(visible_, [this](std::int64_t channel) { return Frame{frame_.time, channel}; });
}

void Position::setLine(const std::optional<ProfileLine>& line) {
  profileCursor_.reset();
  assign(line_, line);
}

void Position::setProfileAxis(int axis) {
  profileAxis_ = axis;
  setLine(std::nullopt);
  emit changed();
}

ProfileLine Position::profileLine() const {
  ProfileLine through{crosshair_, crosshair_, profileAxis_ == 2 ? 1 : 2};
  through.from[profileAxis_] = 0;
  through.to[profileAxis_] = whole_.extent[profileAxis_] - 1;
  ProfileLine line = line_.value_or(through);
  line.width = profileWidth_;
  return line;
}

}  // namespace limpid::ui
