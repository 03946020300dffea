#pragma once

#include <mutex>

#include "ui/picture/slice_image.h"

namespace limpid::ui {

/// Makes pictures of a stack that is too large to hold, from the levels of its pyramid if it has
/// one. Any thread may use it, but it reads files.
class LevelReader {
 public:
  explicit LevelReader(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  /// The slice, from the coarsest level that has a voxel for each pixel, with a margin and with
  /// those of its neighbours that come cheaply.
  Patch slab(Frame frame, const SliceGrid& grid, const std::stop_token& stop) const;

  /// All of the frame, coarsely. Without a level that is small enough it is thinned, to at most
  /// `planes` planes.
  Patch backdrop(Frame frame, std::int64_t planes, const std::stop_token& stop) const;

  /// Whether more planes would give a finer backdrop.
  bool thinsPlanes(std::int64_t planes) const;

 private:
  struct Level {
    std::shared_ptr<const Source> source;
    Index3 factor{1, 1, 1};
  };

  const std::vector<Level>& levels() const;
  const Level& smallLevel() const;

  std::shared_ptr<const Source> source_;
  mutable std::once_flag opened_;
  mutable std::vector<Level> levels_;
};

}  // namespace limpid::ui
