#include "core/psf/prepare.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "core/base/errors.h"

namespace limpid {

PreparedPsf normalisePsf(const Volume& psf) {
  PreparedPsf result{.kernel = toFloat(psf)};
  const std::span<float> voxels = result.kernel.voxels();
  if (!std::ranges::all_of(voxels, [](float value) { return std::isfinite(value); })) {
    throw Error("The PSF holds voxels that are not finite numbers. Export it again.");
  }
  const auto negative = std::ranges::count_if(voxels, [](float value) { return value < 0; });
  if (negative > 0) {
    std::ranges::replace_if(voxels, [](float value) { return value < 0; }, 0.0F);
    result.notes.push_back({Note::Topic::Psf,
                            std::format("Set {} negative voxels of the PSF to zero.", negative),
                            true});
  }
  const double total = std::accumulate(voxels.begin(), voxels.end(), 0.0);
  if (total == 0) {
    throw Error("The PSF is empty: no voxel is above zero. Choose an image of a single bead.");
  }
  for (float& value : voxels) {
    value = static_cast<float>(value / total);
  }
  return result;
}

PreparedPsf preparePsf(const Volume& psf, Index3 stackExtent, const VoxelSize& /*stackVoxelSize*/) {
  Box kept = wholeBox(psf.extent());
  for (const int axis : kAxes) {
    if (axis < 2 || stackExtent.z == 1) {
      kept.extent[axis] = std::min(kept.extent[axis], 2 * stackExtent[axis] - 1);
      kept.origin[axis] = psf.extent()[axis] / 2 - kept.extent[axis] / 2;
    }
  }
  return normalisePsf(crop(psf, kept));
}

}  // namespace limpid
