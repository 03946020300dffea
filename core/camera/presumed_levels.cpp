#include "core/camera/presumed_levels.h"

namespace limpid {

PresumingMeter::PresumingMeter(Recording recording, std::vector<CameraSettings> channels,
                               Index3 most)
    : recording_(std::move(recording)),
      channels_(std::move(channels)),
      most_(most),
      sampler_(recording_, channels_, {most, Coverage::SampleAndHotPixels}) {}

std::optional<Levels> PresumingMeter::presume(Frame frame, bool widefield,
                                              const std::stop_token& stop) {
  // Steps before the solve need the defects marked before they run.
  if (recording_.marked) {
    return std::nullopt;
  }
  const Levels sampled = sampler_.measure(frame, nullptr, widefield, stop);
  const Defects& defects = sampled.defects;
  if (!sampled.hasSignal || sampled.negativeVoxels > 0 || defects.fill || defects.saturation ||
      defects.nonFiniteVoxels > 0) {
    return std::nullopt;
  }
  // Flicker is told from all the light of each plane.
  const bool mayFlicker = widefield && channels_.at(frame.channel).switches.deflicker;
  return asPresumed(mayFlicker
                        ? withLightOf({*recording_.source, frame, {most_}, stop}, sampled, true)
                        : sampled);
}

bool needsSurvey(const Volume& tile, const std::stop_token& stop) {
  const FrameParts parts(tile, stop);
  const Extremes extremes = findExtremes(parts);
  return extremes.nonFinite > 0 || extremes.lowestRun || findSaturation(parts, extremes, {});
}

Levels withSurvey(Levels presumed, const Levels& surveyed) {
  presumed.defects.fill = surveyed.defects.fill;
  presumed.defects.saturation = surveyed.defects.saturation;
  presumed.defects.nonFiniteVoxels = surveyed.defects.nonFiniteVoxels;
  presumed.ceiling = surveyed.ceiling;
  presumed.filled = surveyed.filled;
  presumed.masked = surveyed.masked || !presumed.defects.hotPixels.empty();
  return presumed;
}

Levels asPresumed(Levels levels) {
  return withSurvey(std::move(levels), {});
}

}  // namespace limpid
