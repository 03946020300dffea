#include "core/job/frame_input.h"

#include <algorithm>
#include <set>

#include "core/base/errors.h"
#include "core/job/psf_optics.h"
#include "core/job/psf_sources.h"

namespace limpid {
namespace {

/// The lowest of the first, middle and last time points. `voxels` are those of `frame`.
Background estimateOverTime(const Source& source, Frame frame, const Volume& voxels,
                            std::stop_token stop) {
  const std::int64_t last = source.info().timePoints - 1;
  std::vector<Background> found;
  for (const std::int64_t time : std::set<std::int64_t>{0, last / 2, last}) {
    const auto read = [&] {
      return readVolume(source, {time, frame.channel}, wholeBox(voxels.extent()), stop);
    };
    found.push_back(time == frame.time ? estimateBackground(voxels, stop)
                                       : estimateBackground(read(), stop));
  }
  // An acquisition that was stopped early ends in blank frames, which say nothing.
  return std::ranges::min(found, {},
                          [](Background each) { return std::pair(each.counts == 0, each.counts); });
}

}  // namespace

Levels LevelMeter::measure(const Source& source, Frame frame, const Volume& voxels,
                           const Recipe& recipe, std::stop_token stop) {
  if (const std::optional<double> given = backgroundFor(recipe, frame.channel)) {
    return levelsAbove(voxels, {*given}, stop);
  }
  if (!estimates_.contains(frame.channel)) {
    estimates_.emplace(frame.channel, estimateOverTime(source, frame, voxels, stop));
  }
  return levelsAbove(voxels, estimates_.at(frame.channel), stop);
}

bool hasPsf(const Recipe& recipe, const StackInfo& stack) {
  try {
    return !recipe.psfs.empty() ||
           (!recipe.psfModel.fromBeads && missingOptics(recipe, stack).empty());
  } catch (const UsageError&) {
    return true;  // The optics are given but do not fit, as loadPsfs() will say.
  }
}

PreparedPsfs loadPsfs(const Recipe& recipe, const StackInfo& stack, const std::stop_token& stop) {
  if (!recipe.psfs.empty()) {
    return readPsfs(recipe, stack, stop);
  }
  if (recipe.psfModel.fromBeads) {
    throw UsageError("A stack of beads is needed. Give it with --psf.");
  }
  return generatePsfs(recipe, stack, stop);
}

}  // namespace limpid
