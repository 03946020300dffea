#include "core/psf/light.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/base/errors.h"

namespace limpid {

Box boxAround(Index3 at, Index3 reach, Index3 extent) {
  return intersection(boxOfReach(at, reach), wholeBox(extent));
}

double quantile(std::vector<double> values, double share) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

double median(const std::vector<double>& values) {
  return (quantile(values, 0.5 - 1e-9) + quantile(values, 0.5)) / 2;
}

std::int64_t countAbove(const Volume& psf, const Box& box, double level) {
  std::int64_t count = 0;
  forEachVoxel(psf, box, [&](Index3, float value) { count += value > level ? 1 : 0; });
  return count;
}

Box litBox(const Volume& psf) {
  Index3 first = psf.extent();
  Index3 end;
  forEachVoxel(psf, wholeBox(psf.extent()), [&](Index3 at, float value) {
    if (value > 0) {
      for (const int axis : kAxes) {
        first[axis] = std::min(first[axis], at[axis]);
        end[axis] = std::max(end[axis], at[axis] + 1);
      }
    }
  });
  return {first, end - first};
}

double lightIn(const Volume& psf, const Box& box) {
  double light = 0;
  forEachVoxel(psf, sliceOf(box, 0, box.origin.x), [&](Index3, const float& first) {
    light += std::reduce(&first, &first + box.extent.x, 0.0, std::plus<double>());
  });
  return light;
}

void scaleToUnitSum(Volume& psf) {
  const double total = lightIn(psf, wholeBox(psf.extent()));
  if (total == 0) {
    throw Error("The PSF has no light near its centre. Choose an image of a single bead.");
  }
  for (float& value : psf.voxels()) {
    value /= total;
  }
}

Triple<std::vector<double>> lightProfiles(const Volume& psf) {
  Triple<std::vector<double>> profiles;
  for (const int axis : kAxes) {
    profiles[axis].resize(psf.extent()[axis]);
  }
  forEachVoxel(psf, sliceOf(wholeBox(psf.extent()), 0, 0), [&](Index3 at, const float& first) {
    const std::span row(&first, profiles.x.size());
    std::ranges::transform(profiles.x, row, profiles.x.begin(), std::plus());
    const double light = std::reduce(row.begin(), row.end(), 0.0, std::plus<double>());
    profiles.y[at.y] += light;
    profiles.z[at.z] += light;
  });
  return profiles;
}

float brightestValue(const Volume& psf) {
  const std::span<const float> voxels = psf.voxels();
  return std::reduce(voxels.begin(), voxels.end(), voxels.front(),
                     [](float a, float b) { return std::max(a, b); });
}

Index3 findPeak(const Volume& psf) {
  const float bright = brightestValue(psf) / 2;
  Index3 peak;
  double most = std::numeric_limits<double>::lowest();
  forEachVoxel(psf, wholeBox(psf.extent()), [&](Index3 at, float value) {
    if (value > bright) {
      const double light = value + lightIn(psf, boxAround(at, {1, 1, 1}, psf.extent()));
      if (light > most) {
        most = light;
        peak = at;
      }
    }
  });
  return peak;
}

}  // namespace limpid
