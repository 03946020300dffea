#pragma once

#include <map>

#include "core/image/stack.h"
#include "core/job/recipe.h"
#include "core/solve/levels.h"

namespace limpid {

/// Measures the frames of one stack, on one thread at a time. All time points of a channel share
/// one estimated background, or its drift would show as a change in the sample.
class LevelMeter {
 public:
  /// `voxels` are those of `frame`.
  Levels measure(const Source& source, Frame frame, const Volume& voxels, const Recipe& recipe,
                 std::stop_token stop);

  /// The same for a frame too large to hold, read in parts that are no larger than `most` on any
  /// axis.
  Levels measureInParts(const Source& source, Frame frame, Index3 most, const Recipe& recipe,
                        std::stop_token stop);

 private:
  Background backgroundOf(const Source& source, Frame frame, const Volume* voxels, Index3 most,
                          const Recipe& recipe, const std::stop_token& stop);

  std::map<std::int64_t, Background> estimates_;
};

}  // namespace limpid
