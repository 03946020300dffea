#include "core/batch/psf_cache.h"

#include <algorithm>

#include "core/job/psf_geometry.h"

namespace limpid {

PreparedPsfs PsfCache::psfsFor(const Recipe& recipe, const StackInfo& stack,
                               const std::stop_token& stop) {
  constexpr std::size_t kKept = 4;
  if (recipe.method != Method::Deconvolve) {
    return {};
  }
  const Key key{recipe,           stampOf(recipe.psfs), stack.extent,      stack.channels,
                stack.timePoints, stack.voxelSize,      stack.channelInfo, stack.objective};
  const std::scoped_lock lock(mutex_);
  const auto known = std::ranges::find(latest_, key, &std::pair<Key, PreparedPsfs>::first);
  if (known != latest_.end()) {
    return known->second;
  }
  latest_.emplace_front(key, loadSolverPsfs(recipe, stack, stop));
  latest_.resize(std::min(latest_.size(), kKept));
  return latest_.front().second;
}

}  // namespace limpid
