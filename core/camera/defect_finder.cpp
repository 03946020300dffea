#include "core/camera/defect_finder.h"

#include <cmath>

namespace limpid {

std::set<std::int64_t> referenceTimes(const StackInfo& stack) {
  const std::int64_t last = stack.timePoints - 1;
  return {0, last / 2, last};
}

Defects findDefects(const FrameParts& frame, const CameraSwitches& switches, double hotThreshold,
                    const PixelList* knownHotPixels) {
  const Extremes extremes = findExtremes(frame);
  Defects defects{.extent = frame.extent(),
                  .fill = switches.skipFill ? findFill(frame, extremes) : std::nullopt,
                  .nonFiniteVoxels = std::llround(extremes.nonFinite / frame.share())};
  const std::optional<PixelList> hot = knownHotPixels != nullptr ? *knownHotPixels
                                       : switches.skipHotPixels
                                           ? findHotPixels(frame, defects.fill, {hotThreshold})
                                           : std::nullopt;
  defects.hotPixels = hot.value_or(PixelList());
  defects.tellsHotPixels = hot.has_value();
  defects.saturation = findSaturation(frame, extremes, defects.hotPixels);
  if (defects.saturation) {
    defects.saturation->voxels = std::llround(defects.saturation->voxels / frame.share());
  }
  return defects;
}

DefectFinder::DefectFinder(std::shared_ptr<const Source> source,
                           std::vector<CameraSwitches> switches, const Survey& survey,
                           double hotThreshold)
    : source_(std::move(source)),
      switches_(std::move(switches)),
      survey_(survey),
      hotThreshold_(hotThreshold) {
  switches_.resize(source_->info().channels, CameraSwitches(switches_.at(0)));
}

const Defects& DefectFinder::examined(Frame frame, const std::stop_token& stop,
                                      const FrameParts* parts) {
  if (!found_.contains(frame)) {
    const CameraSwitches& switches = switches_[frame.channel];
    const PixelList* known = assumed_.contains(frame.channel) ? &assumed_[frame.channel] : nullptr;
    found_[frame] = parts != nullptr ? findDefects(*parts, switches, hotThreshold_, known)
                                     : findDefects({*source_, frame, survey_, stop}, switches,
                                                   hotThreshold_, known);
  }
  return found_[frame];
}

Defects DefectFinder::alone(Frame frame, const FrameParts& parts) {
  const std::scoped_lock lock(mutex_);
  return examined(frame, parts.stop(), &parts);
}

Defects DefectFinder::of(Frame frame, const std::stop_token& stop, const FrameParts* parts) {
  const std::scoped_lock lock(mutex_);
  Defects defects = examined(frame, stop, parts);
  if (!switches_[frame.channel].skipHotPixels || assumed_.contains(frame.channel)) {
    return defects;
  }
  std::map<std::int64_t, int> votes;
  int voters = 0;
  for (const std::int64_t time : referenceTimes(source_->info())) {
    const Defects& then = examined({time, frame.channel}, stop, nullptr);
    voters += then.tellsHotPixels ? 1 : 0;
    for (const std::int64_t pixel : then.hotPixels) {
      ++votes[pixel];
    }
  }
  defects.hotPixels.clear();
  for (const auto [pixel, count] : votes) {
    if (2 * count > voters) {
      defects.hotPixels.push_back(pixel);
    }
  }
  return defects;
}

}  // namespace limpid
