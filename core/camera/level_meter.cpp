#include "core/camera/level_meter.h"

#include "core/base/mapped.h"
#include "core/camera/presumed_levels.h"

namespace limpid {
namespace {

Levels completed(Levels levels, const FrameParts& frame, const CameraSwitches& switches,
                 bool widefield) {
  if (!levels.marked && levels.defects.saturation && switches.skipSaturated) {
    levels.ceiling = levels.defects.saturation->ceiling;
  }
  return withLightOf(frame, std::move(levels), switches.deflicker && widefield);
}

}  // namespace

LevelMeter::LevelMeter(Recording recording, std::vector<CameraSettings> channels,
                       const Survey& survey, KnownCameras known)
    : recording_(std::move(recording)),
      channels_(std::move(channels)),
      survey_(survey),
      known_(std::move(known)),
      finder_(recording_.source, mapped(channels_, &CameraSettings::switches), survey) {
  for (const auto& [channel, camera] : known_) {
    detectors_.emplace(channel, camera.detector);
    finder_.assume(channel, camera.hotPixels);
  }
}

KnownCamera LevelMeter::learn(std::int64_t channel, bool widefield, const std::stop_token& stop) {
  const Frame first{.channel = channel};
  const FrameParts parts(*recording_.source, first, survey_, stop);
  return {detectorOf(first, parts),
          recording_.marked ? PixelList() : finder_.of(first, stop, &parts).hotPixels, widefield};
}

Levels LevelMeter::measure(Frame frame, const Volume* voxels, bool widefield,
                           const std::stop_token& stop) {
  const FrameParts parts = voxels != nullptr ? FrameParts(*voxels, stop)
                                             : FrameParts(*recording_.source, frame, survey_, stop);
  const ChannelDetector& channel = detectorOf(frame, parts);
  const bool follows = channel.followsOffset() &&
                       (recording_.source->info().timePoints > 1 || known_.contains(frame.channel));
  Detector detector = channel.shared();
  if (follows) {
    useNoise(parts, unmarkedDefects(frame, parts),
             [&](auto blocks) { detector = channel.at(blocks); });
  }
  Levels levels{detector};
  levels.marked = recording_.marked != nullptr;
  levels.defects =
      levels.marked ? recording_.marked->of(frame, stop) : finder_.of(frame, stop, &parts);
  return completed(std::move(levels), parts, channels_.at(frame.channel).switches, widefield);
}

std::optional<Levels> LevelMeter::presume(Frame frame, bool widefield,
                                          const std::stop_token& stop) {
  // Steps before the solve need the defects marked before they run.
  if (recording_.marked) {
    return std::nullopt;
  }
  if (!sampler_) {
    sampler_ = std::make_unique<LevelMeter>(
        recording_, channels_, Survey{survey_.most, Coverage::SampleAndHotPixels}, known_);
  }
  const Levels sampled = sampler_->measure(frame, nullptr, widefield, stop);
  const Defects& defects = sampled.defects;
  if (!sampled.hasSignal || sampled.negativeVoxels > 0 || defects.fill || defects.saturation ||
      defects.nonFiniteVoxels > 0) {
    return std::nullopt;
  }
  // Flicker is told from all the light of each plane.
  const bool mayFlicker = widefield && channels_.at(frame.channel).switches.deflicker;
  return asPresumed(mayFlicker
                        ? withLightOf({*recording_.source, frame, survey_, stop}, sampled, true)
                        : sampled);
}

Defects LevelMeter::unmarkedDefects(Frame frame, const FrameParts& parts) {
  return recording_.marked ? Defects() : finder_.alone(frame, parts);
}

std::vector<NoiseBlock> LevelMeter::blocksOf(Frame frame, const FrameParts& parts) {
  return sampleNoise(parts, unmarkedDefects(frame, parts));
}

const ChannelDetector& LevelMeter::detectorOf(Frame frame, const FrameParts& parts) {
  if (!detectors_.contains(frame.channel)) {
    std::vector<std::vector<NoiseBlock>> times;
    for (const std::int64_t time : referenceTimes(recording_.source->info())) {
      const Frame then{time, frame.channel};
      times.push_back(then == frame
                          ? blocksOf(then, parts)
                          : blocksOf(then, {*recording_.source, then, survey_, parts.stop()}));
    }
    detectors_.emplace(frame.channel,
                       ChannelDetector(std::move(times), channels_.at(frame.channel)));
  }
  return detectors_.at(frame.channel);
}

Levels levelsOfPart(const Volume& part, const Levels& sampled, const CameraSwitches& switches,
                    bool widefield, const std::stop_token& stop) {
  const FrameParts parts(part, stop);
  Levels levels = sampled;
  if (!levels.marked) {
    levels.defects = findDefects(parts, switches);
    const std::optional<Fill>& fill = sampled.defects.fill;
    levels.defects.fill = fill && fill->recorded.empty() ? fill : levels.defects.fill;
    levels.defects.saturation =
        levels.defects.saturation ? levels.defects.saturation : sampled.defects.saturation;
  }
  levels = completed(std::move(levels), parts, switches, widefield);
  levels.lowest = std::min(levels.lowest, sampled.lowest);
  if (sampled.hasSignal) {
    levels.hasSignal = true;
    levels.scale = sampled.scale;
  }
  return levels;
}

}  // namespace limpid
