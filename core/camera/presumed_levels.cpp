#include "core/camera/presumed_levels.h"
#include "core/camera/extremes.h"
#include "core/camera/saturation.h"

namespace limpid {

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
