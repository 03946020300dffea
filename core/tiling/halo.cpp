#include "core/tiling/halo.h"

#include <algorithm>
#include <numeric>

#include "core/psf/light.h"

namespace limpid {
namespace {

/// The layers from the middle that hold all but `share` of the light.
std::int64_t layersHolding(const std::vector<double>& profile, double share) {
  const std::int64_t middle = std::ssize(profile) / 2;
  const double total = std::reduce(profile.begin(), profile.end());
  std::int64_t layers = 0;
  for (double held = profile[middle]; held < (1 - share) * total && layers < middle;) {
    ++layers;
    held += profile[middle - layers] +
            (middle + layers < std::ssize(profile) ? profile[middle + layers] : 0);
  }
  return layers;
}

/// The parts of [first, first + length) that each lie within one period.
std::vector<std::pair<std::int64_t, std::int64_t>> runsOf(std::int64_t first, std::int64_t length,
                                                          std::int64_t period) {
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  for (std::int64_t done = 0; done < length; done += runs.back().second) {
    runs.emplace_back(done, std::min(length - done, period - wrapIndex(first + done, period)));
  }
  return runs;
}

}  // namespace

Index3 deconvolutionHalo(const Volume& psf, const SolverSettings& settings) {
  // An iteration blurs and blurs back, so it reaches twice as far as the light does, and what is
  // missing beyond that seeps in a little with each one. Along z the data say least about where
  // light came from.
  constexpr Index3 kReaches{3, 3, 4};
  constexpr std::int64_t kForRegularisers = 8;
  const Triple<std::vector<double>> profiles = lightProfiles(psf);
  Index3 halo;
  for (const int axis : kAxes) {
    halo[axis] = std::max({kReaches[axis] * layersHolding(profiles[axis], 0.01),
                           2 * layersHolding(profiles[axis], 0.002),
                           isRegularised(settings) ? kForRegularisers : 0});
  }
  return halo;
}

Index3 denoisingHalo(int iterations) {
  // A step looks two voxels far at the most, and little gets much farther than a few.
  const std::int64_t width = std::min(2 * std::int64_t{iterations}, std::int64_t{16});
  return {width, width, width};
}

Box windowAround(const Box& needed, const Tiling& tiling, Index3 frameExtent, Boundary boundary) {
  Box window;
  for (const int axis : kAxes) {
    std::int64_t first = needed.origin[axis] - tiling.halo[axis];
    std::int64_t end = needed.end()[axis] + tiling.halo[axis];
    if (boundary == Boundary::Open) {
      first = std::max<std::int64_t>(first, 0);
      end = std::min(end, frameExtent[axis]);
    }
    const std::int64_t length = std::max(tiling.window[axis], end - first);
    first -= (length - (end - first)) / 2;
    window.extent[axis] = length;
    window.origin[axis] = boundary == Boundary::Open
                              ? std::clamp<std::int64_t>(first, 0, frameExtent[axis] - length)
                              : first;
  }
  return window;
}

Volume readWrapped(const Source& source, Frame frame, const Box& box, const std::stop_token& stop) {
  const StackInfo& info = source.info();
  if (wholeBox(info.extent).contains(box)) {
    return readVolume(source, frame, box, stop);
  }
  Volume voxels(box.extent, info.type, info.voxelSize);
  for (const auto& [z, depth] : runsOf(box.origin.z, box.extent.z, info.extent.z)) {
    for (const auto& [y, height] : runsOf(box.origin.y, box.extent.y, info.extent.y)) {
      for (const auto& [x, width] : runsOf(box.origin.x, box.extent.x, info.extent.x)) {
        const Index3 offset{x, y, z};
        Box part{.extent = {width, height, depth}};
        for (const int axis : kAxes) {
          part.origin[axis] = wrapIndex(box.origin[axis] + offset[axis], info.extent[axis]);
        }
        paste(readVolume(source, frame, part, stop), voxels, offset);
      }
    }
  }
  return voxels;
}

}  // namespace limpid
