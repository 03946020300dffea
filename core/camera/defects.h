#pragma once

#include <limits>

#include "core/camera/hot_pixels.h"
#include "core/camera/saturation.h"

namespace limpid {

/// The voxels of one frame that do not say how much light there was.
struct Defects {
  Index3 extent;
  std::optional<Fill> fill;
  PixelList hotPixels;
  bool tellsHotPixels = false;  ///< It has planes enough, and is not blank.
  std::optional<Saturation> saturation;
  std::int64_t nonFiniteVoxels = 0;

  /// Whether markDefects() changes any voxel.
  bool needMarks() const { return fill || !hotPixels.empty(); }

  bool operator==(const Defects&) const = default;
};

/// What stands in a float volume for a voxel that was not measured.
namespace marks {
inline constexpr float kInferred = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kFill = -std::numeric_limits<float>::infinity();  ///< It comes out as zero.
inline constexpr float kSaturated = std::numeric_limits<float>::infinity();
}  // namespace marks

/// What becomes of hot pixels, and of voxels that were blended with fill.
enum class Gaps {
  Inferred,
  Closed  ///< For work that cannot infer: hot pixels take their neighbours' median, rims are fill.
};

/// `part` as floats, with its fill and hot pixels marked. Saturated voxels keep their values.
/// `origin` is its place in the frame, which repeats where the part reaches outside.
Volume markDefects(const Volume& part, Index3 origin, const Defects& defects, Gaps gaps);

/// The same for a whole frame without fill that resides on a GPU. It is converted only if it needs
/// marks.
Volume withMarks(const Volume& resident, const Defects& defects);

/// Marks the fill, without its rim, and the hot pixels of the row that starts at `origin`.
void markRow(std::span<float> row, Index3 origin, const Defects& defects);

}  // namespace limpid
