#include "core/job/frame_levels.h"

#include <algorithm>
#include <future>
#include <numeric>
#include <set>

#include "core/tiling/tiling.h"

namespace limpid {
namespace {

/// Parts start at multiples of `block`, and of the source's chunks if they are large enough.
void forEachPart(const Source& source, Frame frame, Index3 most, Index3 block,
                 const std::stop_token& stop,
                 const std::function<void(const Volume&, Index3 origin)>& use) {
  Tiling parts{.extent = source.info().extent, .tile = most};
  for (const int axis : kAxes) {
    if (most[axis] < parts.extent[axis]) {
      const std::int64_t both = std::lcm(block[axis], source.chunk()[axis]);
      const std::int64_t step = both <= most[axis] ? both : block[axis];
      parts.tile[axis] = std::max(most[axis] / step * step, step);
    }
  }
  // Each is used, and freed, while the next is read.
  std::future<void> used;
  for (std::int64_t index = 0; index < parts.count(); ++index) {
    const Box box = parts.tileAt(index);
    Volume part = readVolume(source, frame, box, stop);
    if (used.valid()) {
      used.get();
    }
    used = std::async(std::launch::async, [&use, box, part = std::move(part)]() mutable {
      use(Volume(std::move(part)), box.origin);
    });
  }
  used.get();
}

Background estimateInParts(const Source& source, Frame frame, Index3 most,
                           const std::stop_token& stop) {
  BackgroundTally tally(source.info().extent);
  forEachPart(source, frame, most, tally.block(), stop,
              [&](const Volume& part, Index3 origin) { tally.add(part, origin, stop); });
  return tally.result();
}

}  // namespace

Levels LevelMeter::measure(const Source& source, Frame frame, const Volume& voxels,
                           const Recipe& recipe, std::stop_token stop) {
  return levelsAbove(voxels, backgroundOf(source, frame, &voxels, voxels.extent(), recipe, stop),
                     stop);
}

Levels LevelMeter::measureInParts(const Source& source, Frame frame, Index3 most,
                                  const Recipe& recipe, std::stop_token stop) {
  LevelTally tally(backgroundOf(source, frame, nullptr, most, recipe, stop));
  forEachPart(source, frame, most, {1, 1, 1}, stop,
              [&](const Volume& part, Index3) { tally.add(part, stop); });
  return tally.result();
}

Background LevelMeter::backgroundOf(const Source& source, Frame frame, const Volume* voxels,
                                    Index3 most, const Recipe& recipe,
                                    const std::stop_token& stop) {
  if (const std::optional<double> given = backgroundFor(recipe, frame.channel)) {
    return {*given};
  }
  if (!estimates_.contains(frame.channel)) {
    const std::int64_t last = source.info().timePoints - 1;
    std::vector<Background> found;
    for (const std::int64_t time : std::set<std::int64_t>{0, last / 2, last}) {
      found.push_back(voxels != nullptr && time == frame.time
                          ? estimateBackground(*voxels, stop)
                          : estimateInParts(source, {time, frame.channel}, most, stop));
    }
    // An acquisition that was stopped early ends in blank frames, which say nothing.
    estimates_[frame.channel] = std::ranges::min(
        found, {}, [](Background each) { return std::pair(each.counts == 0, each.counts); });
  }
  return estimates_.at(frame.channel);
}

}  // namespace limpid
