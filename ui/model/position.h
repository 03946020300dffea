#pragma once

#include <optional>
#include <set>
#include <vector>

#include "core/image/stack.h"
#include "core/picture/profile.h"
#include "ui/model/model.h"

namespace limpid::ui {

/// The voxel of `box` that is nearest to `at`.
Index3 nearestIn(const Box& box, Index3 at);

/// Where in the stack the user is looking.
class Position : public Model {
 public:
  /// Goes to the middle of the first frame.
  void reset(const StackInfo& stack);

  /// Stays at about the same place in a stack that steps have reshaped.
  void reshape(const StackInfo& stack);

  Index3 crosshair() const { return crosshair_; }
  void setCrosshair(Index3 at) { assign(crosshair_, nearestIn(whole_, at)); }
  void step(int axis, std::int64_t voxels);

  /// The voxel under the mouse.
  std::optional<Index3> pointer() const { return pointer_; }
  void setPointer(std::optional<Index3> at);

  /// The frame that controls and plots refer to.
  Frame frame() const { return frame_; }
  void setFrame(Frame frame);

  /// The chosen channel is always on show. Choosing another adds it, or replaces a lone one.
  bool isVisible(std::int64_t channel) const { return visible_.contains(channel); }
  void setVisible(std::int64_t channel, bool visible);

  /// Whether all channels are on show. Switching that off leaves the chosen one.
  bool composite() const { return std::ssize(visible_) > last_.channel; }
  void setComposite(bool composite);
  std::vector<Frame> visibleFrames() const;

  /// The line that the user drew for the profile.
  const std::optional<ProfileLine>& line() const { return line_; }
  void setLine(const std::optional<ProfileLine>& line);

  /// Without a drawn line, the profile runs through the crosshair along this axis.
  int profileAxis() const { return profileAxis_; }
  void setProfileAxis(int axis);
  void setProfileWidth(int voxels) { assign(profileWidth_, voxels); }
  ProfileLine profileLine() const;

  /// The share of the line's length at which the profile's cursor stands.
  std::optional<double> profileCursor() const { return profileCursor_; }
  void setProfileCursor(double share) { assign(profileCursor_, std::clamp(share, 0.0, 1.0)); }

 private:
  Box whole_ = wholeBox({1, 1, 1});
  Frame last_;
  Index3 crosshair_;
  std::optional<Index3> pointer_;
  Frame frame_;
  std::set<std::int64_t> visible_{0};
  std::optional<ProfileLine> line_;
  int profileAxis_ = 0;
  int profileWidth_ = 1;
  std::optional<double> profileCursor_;
};

}  // namespace limpid::ui
