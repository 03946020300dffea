#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/image/stack.h"
#include "core/picture/histogram.h"

namespace limpid::ui {

/// Voxels at their place in a stack: a whole frame, a preview's region, or one slice of it.
struct Patch {
  Frame frame;
  Index3 origin;
  std::shared_ptr<const Volume> voxels;
  std::shared_ptr<const Histogram> histogram;  ///< Slices have none.
  std::shared_ptr<const Volume> overview;      ///< Small enough to project. Slices have none.
  std::vector<bool> unread;  ///< Planes that another thread may be writing; empty if none.

  // For frames that are too large to hold.
  Index3 step{1, 1, 1};       ///< How many of the stack's voxels each of these stands for.
  std::optional<int> normal;  ///< It serves only the slices with this normal.
  bool isBackdrop = false;    ///< It shows where no other patch has the slice.

  Box box() const;
  bool isReduced() const { return step != Index3{1, 1, 1}; }
  bool hasPlane(std::int64_t z) const { return unread.empty() || !unread[z - origin.z]; }
  bool operator==(const Patch&) const = default;
};

using Picture = std::vector<Patch>;

/// A patch with its histogram and overview. It reads every voxel, so it is for worker threads.
Patch summarisedPatch(Frame frame, Index3 origin, std::shared_ptr<const Volume> voxels,
                      const std::stop_token& stop);

/// The first patch of `frame`, or null.
const Patch* findPatch(const Picture& picture, Frame frame);

/// The patch that has most of the slice of `frame` at `position` along `normal`, or null.
/// A backdrop comes last.
const Patch* findSlice(const Picture& picture, Frame frame, int normal, std::int64_t position);

/// Never from a reduced patch.
std::optional<double> valueAt(const Picture& picture, Frame frame, Index3 at);

/// The plane with by far the most contrast, or else `usual`. The patch has an overview.
std::int64_t mostTellingPlane(const Patch& patch, std::int64_t usual);

std::int64_t bytesOf(const Picture& picture);

}  // namespace limpid::ui
