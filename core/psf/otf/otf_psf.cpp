#include "core/psf/otf/otf_psf.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/controls.h"
#include "core/psf/otf/otf.h"

namespace limpid {
namespace {

constexpr VoxelSize kAssumedSize{kUsualOtfSampling.x, kUsualOtfSampling.y, kUsualOtfSampling.z};

bool statesBeadVoxels(const Volume& file) {
  return std::ranges::all_of(kAxes, [&](int axis) { return file.voxelSize()[axis].has_value(); });
}

void subtractMedian(Volume& psf) {
  std::vector<float> values(psf.voxels().begin(), psf.voxels().end());
  const auto median = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, median);
  for (float& value : psf.voxels()) {
    value -= *median;
  }
}

}  // namespace

std::optional<Volume> psfFromOtf(const Volume& file) {
  if (!Otf::recognises(file)) {
    return std::nullopt;
  }
  const Otf otf(file);
  Spectrum spectrum = otf.resampled(otf.psfExtent(), {1, 1, 1});
  spectrum.shift({0, 0, kOtfPlaneOffset});
  Volume psf = centredPsf(std::move(spectrum));
  if (!otf.isRadial()) {
    // radialft makes the zero frequency of a 3D OTF several times too large: a pedestal.
    subtractMedian(psf);
  }
  psf.setVoxelSize(statesBeadVoxels(file) ? file.voxelSize() : kAssumedSize);
  return psf;
}

Note otfVoxelSizeNote(const Volume& file) {
  if (statesBeadVoxels(file)) {
    return {Note::Topic::VoxelSize,
            fmt::format("The PSF is given as an OTF. Its file's voxel size ({}) was taken as that "
                        "of the bead it was made from.",
                        formatVoxelSize(file.voxelSize()))};
  }
  return {Note::Topic::VoxelSize,
          fmt::format("The PSF is given as an OTF, which holds no voxel size. cudaDecon's default "
                      "was taken ({}); if the bead was recorded otherwise, give the bead's own "
                      "stack as the PSF, or a copy of the OTF that states the bead's voxel size: "
                      "{}",
                      formatVoxelSize(kAssumedSize), howToStateVoxelSize()),
          true};
}

}  // namespace limpid
