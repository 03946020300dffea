#pragma once

#include <deque>
#include <mutex>

#include "core/batch/stack_probes.h"
#include "core/job/frame_input.h"

namespace limpid {

/// Stacks from one microscope share their PSFs, which can take longer to make than to use.
class PsfCache {
 public:
  /// As loadSolverPsfs(), from any thread. Empty unless the recipe deconvolves.
  PreparedPsfs psfsFor(const Recipe& recipe, const StackInfo& stack, const std::stop_token& stop);

 private:
  struct Key {
    Recipe recipe;
    Stamp files;
    Index3 extent;
    std::int64_t channels = 0;
    std::int64_t timePoints = 0;
    VoxelSize voxelSize;
    std::vector<ChannelInfo> channelInfo;
    Objective objective;

    bool operator==(const Key&) const = default;
  };

  std::mutex mutex_;
  std::deque<std::pair<Key, PreparedPsfs>> latest_;
};

}  // namespace limpid
