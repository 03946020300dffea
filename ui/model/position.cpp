#include "ui/model/position.h"

#include <algorithm>

namespace limpid::ui {

Index3 nearestIn(const Box& box, Index3 at) {
  for (const int axis : kAxes) {
    at[axis] = std::clamp(at[axis], box.origin[axis], box.end()[axis] - 1);
  }
  return at;
}

void Position::reset(const StackInfo& stack) {
  constexpr std::int64_t kMostChannelsInFirstComposite = 4;
  whole_ = wholeBox(stack.extent);
  last_ = {stack.timePoints - 1, stack.channels - 1};
  crosshair_ = {stack.extent.x / 2, stack.extent.y / 2, stack.extent.z / 2};
  frame_ = {};
  composite_ = stack.channels > 1 && stack.channels <= kMostChannelsInFirstComposite;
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
  assign(frame_, {std::clamp<std::int64_t>(frame.time, 0, last_.time),
                  std::clamp<std::int64_t>(frame.channel, 0, last_.channel)});
}

std::vector<Frame> Position::visibleFrames() const {
  std::vector<Frame> frames;
  for (std::int64_t channel = 0; channel <= last_.channel; ++channel) {
    if (composite_ || channel == frame_.channel) {
      frames.push_back({frame_.time, channel});
    }
  }
  return frames;
}

Line Position::profileLine() const {
  return line_.value_or(
      Line{{0, crosshair_.y, crosshair_.z}, {whole_.extent.x - 1, crosshair_.y, crosshair_.z}});
}

}  // namespace limpid::ui
