#include "core/otf/otf_psf.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/otf/otf.h"

namespace limpid {
namespace {

constexpr VoxelSize kAssumedSize{kUsualOtfSampling.x, kUsualOtfSampling.y, kUsualOtfSampling.z};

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
  psf.setVoxelSize(kAssumedSize);
  return psf;
}

Note otfVoxelSizeNote() {
  return {Note::Topic::VoxelSize,
          fmt::format("The PSF is given as an OTF, which holds no voxel size. cudaDecon's default "
                      "was taken ({}); check that the bead was recorded so.",
                      formatVoxelSize(kAssumedSize)),
          true};
}

}  // namespace limpid
