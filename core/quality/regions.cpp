#include "core/quality/regions.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/parallel.h"

namespace limpid {
namespace {

struct Candidate {
  Box box;
  double light = 0;
};

/// Boxes that cover the frame and overlap by a third.
std::vector<Candidate> coveringBoxes(const FrameParts& frame, const Box& within, double background,
                                     Index3 extent) {
  const Index3 room = within.extent - extent;
  Index3 steps;
  for (const int axis : kAxes) {
    steps[axis] = (3 * room[axis] + 2 * extent[axis] - 1) / (2 * extent[axis]);
  }
  std::vector<Candidate> candidates;
  forEachIndex(steps + Index3{1, 1, 1}, [&](Index3 at) {
    for (const int axis : kAxes) {
      at[axis] = at[axis] * room[axis] / std::max<std::int64_t>(steps[axis], 1);
    }
    candidates.push_back({{within.origin + at, extent}});
  });
  frame.forEach([&](const Volume& part, Index3 origin) {
    parallelFor(std::ssize(candidates), [&](std::int64_t i) {
      throwIfCancelled(frame.stop());
      if (const Box held = intersection(candidates[i].box, {origin, part.extent()});
          !held.empty()) {
        candidates[i].light += lightIn(part, {held.origin - origin, held.extent}, background);
      }
    });
  });
  return candidates;
}

/// Of a frame that is only sampled: a box around each patch, with that patch's light.
std::vector<Candidate> boxesAroundPatches(const FrameParts& frame, const Box& within,
                                          double background, Index3 extent) {
  std::vector<Candidate> candidates(frame.patches().size());
  frame.forEachPatch([&](std::size_t index, const Volume& patch, Index3 origin) {
    for (const int axis : kAxes) {
      origin[axis] = std::clamp(origin[axis] + (patch.extent()[axis] - extent[axis]) / 2,
                                within.origin[axis], within.end()[axis] - extent[axis]);
    }
    candidates[index] = {{origin, extent}, lightIn(patch, wholeBox(patch.extent()), background)};
  });
  return candidates;
}

/// The candidate at which the brighter ones hold `share` of all the candidates' light.
Box boxAtShare(const std::vector<Candidate>& ranked, double share) {
  double remaining = 0;
  for (const Candidate& candidate : ranked) {
    remaining += share * candidate.light;
  }
  const auto reached = std::ranges::find_if(
      ranked, [&](const Candidate& candidate) { return (remaining -= candidate.light) <= 0; });
  return reached == ranked.end() ? ranked.back().box : reached->box;
}

}  // namespace

double lightIn(const Volume& volume, const Box& box, double background) {
  return volume.visit([&](auto voxels) {
    double light = 0;
    forEachIndex(box.extent, [&](Index3 at) {
      const auto value = voxels[linearIndex(box.origin + at, volume.extent())];
      light += isFiniteSample(value) ? static_cast<double>(value) - background : 0;
    });
    return light;
  });
}

Index3 brightestSlices(const Volume& volume) {
  const Box whole = wholeBox(volume.extent());
  Index3 brightest;
  for (const int axis : kAxes) {
    std::vector<double> light(whole.extent[axis]);
    for (std::int64_t i = 0; i < std::ssize(light); ++i) {
      light[i] = lightIn(volume, sliceOf(whole, axis, i), 0);
    }
    brightest[axis] = std::ranges::max_element(light) - light.begin();
  }
  return brightest;
}

Index3 regionExtent(Index3 frame, std::int64_t voxels, double widthOverDepth) {
  const auto budget = static_cast<double>(voxels);
  const auto atMost = [](double length, std::int64_t most) {
    return std::clamp<std::int64_t>(std::llround(length), 1, most);
  };

  Index3 extent;
  extent.z = atMost(std::cbrt(budget / (widthOverDepth * widthOverDepth)), frame.z);
  extent.y = atMost(std::sqrt(budget / extent.z), frame.y);
  // What one axis cannot use goes to the others.
  extent.x = atMost(budget / (extent.y * extent.z), frame.x);
  extent.y = atMost(budget / (extent.x * extent.z), frame.y);
  extent.z = atMost(budget / (extent.x * extent.y), frame.z);
  return extent;
}

std::vector<Box> informativeRegions(const FrameParts& frame, const Box& within, double background,
                                    Index3 extent, int count) {
  std::vector<Candidate> ranked =
      (frame.isSampled() ? boxesAroundPatches : coveringBoxes)(frame, within, background, extent);
  for (Candidate& candidate : ranked) {
    candidate.light = std::max(candidate.light, 0.0);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Candidate::light);
  std::vector<Box> chosen;
  while (std::ssize(chosen) < count && !ranked.empty()) {
    chosen.push_back(boxAtShare(ranked, static_cast<double>(chosen.size()) / count));
    std::erase_if(ranked, [&](const Candidate& candidate) {
      return !intersection(candidate.box, chosen.back()).empty();
    });
  }
  return chosen;
}

}  // namespace limpid
