#include "core/psf/noise.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/psf/light.h"

namespace limpid {
namespace {

/// A round of averaging over three voxels on each axis, on top of the rounds before it.
struct Round {
  Index3 spacing;
  double noiseLeft;  ///< The share of white noise that the rounds so far let through.
};
constexpr std::array kRounds{Round{{1, 1, 1}, 0.1925}, Round{{2, 2, 1}, 0.0938},
                             Round{{4, 4, 2}, 0.0343}};

// In standard deviations of the noise.
constexpr double kHotPixel = 8;
constexpr double kStrongVoxel = 4;
constexpr double kSignificantMean = 3.3;
constexpr double kFaintestBead = 10;
constexpr double kDimBead = 100;

struct Ring {
  double mean = 0;
  float brightest = 0;
};

/// The four voxels of the same plane at `distance`, or as many as there are.
Ring ringAround(const Volume& psf, Index3 at, std::int64_t distance) {
  Ring ring;
  int count = 0;
  for (const Index3 step : {Index3{distance}, {-distance}, {0, distance}, {0, -distance}}) {
    if (wholeBox(psf.extent()).contains(at + step)) {
      ring.mean += (psf[at + step] - ring.mean) / ++count;
      ring.brightest = std::max(ring.brightest, psf[at + step]);
    }
  }
  return ring;
}

/// Whether the voxel is on a hump along Z, with shoulders, that falls off on both sides. A hot
/// pixel is bright in one plane, or in all.
bool isOnHump(const Volume& psf, Index3 at, double noise) {
  const std::int64_t planes = psf.extent().z;
  const auto valueAt = [&](std::int64_t z) {
    return psf[{at.x, at.y, std::clamp<std::int64_t>(z, 0, planes - 1)}];
  };
  std::int64_t top = at.z;
  while (std::max(valueAt(top - 1), valueAt(top + 1)) > valueAt(top)) {
    top += valueAt(top + 1) > valueAt(top - 1) ? 1 : -1;
  }
  const double height = valueAt(top);
  return std::ranges::all_of(std::array{-1, 1}, [&](int side) {
    std::int64_t z = top + side;
    while (z > 0 && z < planes && valueAt(z) > height / 4) {
      z += side;
    }
    return valueAt(top + side) > height / 50 + 3 * noise && valueAt(z) <= height / 4;
  });
}

/// Even a coarsely sampled bead has shoulders; a hot pixel has none.
bool isHot(const Volume& psf, Index3 at, double noise) {
  const float value = psf[at];
  const Ring near = ringAround(psf, at, 1);
  if (value < 5 * near.brightest) {
    return false;
  }
  const Ring far = ringAround(psf, at, 2);
  return value > 5 * far.brightest && near.mean - far.mean < 2 * noise + value / 100 &&
         !isOnHump(psf, at, noise);
}

/// `from` and `to` hold `length` layers of `width` voxels each. Mirroring at the ends keeps the
/// sum.
void averageLayers(const float* from, float* to, std::int64_t length, std::int64_t width,
                   std::int64_t spacing, std::int64_t layer) {
  const auto mirrored = [&](std::int64_t i) {
    if (i >= 0 && i < length) {
      return i;
    }
    i = wrapIndex(i, 2 * length);
    return i < length ? i : 2 * length - 1 - i;
  };
  const float* before = from + mirrored(layer - spacing) * width;
  const float* here = from + layer * width;
  const float* after = from + mirrored(layer + spacing) * width;
  for (std::int64_t i = 0; i < width; ++i) {
    to[i] = (before[i] + here[i] + after[i]) * (1.0F / 3);
  }
}

void average(const Volume& from, Volume& to, Index3 spacing) {
  const Index3 extent = from.extent();
  parallelFor(extent.z, [&](std::int64_t z) {
    std::vector<float> plane(extent.x * extent.y);
    std::vector<float> row(extent.x);
    averageLayers(from.voxels().data(), plane.data(), extent.z, std::ssize(plane), spacing.z, z);
    for (std::int64_t y = 0; y < extent.y; ++y) {
      averageLayers(plane.data(), row.data(), extent.y, extent.x, spacing.y, y);
      float* target = &to[{0, y, z}];
      for (std::int64_t x = 0; x < extent.x; ++x) {
        averageLayers(row.data(), target + x, extent.x, 1, spacing.x, x);
      }
    }
  });
}

/// Light is never negative, so the negative voxels show the noise alone, the camera's fixed pattern
/// and the unevenness of the background included.
double spreadBelowZero(const Volume& volume) {
  const std::span<const float> voxels = volume.voxels();
  const double squares =
      std::transform_reduce(voxels.begin(), voxels.end(), 0.0, std::plus(), [](double value) {
        const double below = (value - std::abs(value)) / 2;
        return below * below;
      });
  const auto count = std::ranges::count_if(voxels, [](float value) { return value < 0; });
  return count > 0 ? std::sqrt(squares / count) : 0;
}

/// Moves the voxels of `rest` that stand out from the noise to `light`. `glow` is a local mean of
/// the light found so far: beside a bright core, a faint voxel counts whatever its own value.
void moveSignificant(Volume& rest, Volume& light, const Volume& glow, double threshold) {
  float* to = light.voxels().data();
  const float* near = glow.voxels().data();
  for (float& value : rest.voxels()) {
    if (value + *near++ > threshold) {
      *to += std::exchange(value, 0.0F);
    }
    ++to;
  }
}

Volume significantLight(Volume rest, double noise, double unevenness) {
  Volume light(rest.extent());
  Volume scratch(rest.extent());
  std::ranges::fill(light.voxels(), 0.0F);
  moveSignificant(rest, light, light,
                  unevenness + kStrongVoxel * std::max(noise, spreadBelowZero(rest)));
  for (const Round& round : kRounds) {
    average(rest, scratch, round.spacing);
    std::swap(rest, scratch);
    average(light, scratch, round.spacing);
    const double spread = std::max(noise * round.noiseLeft, spreadBelowZero(rest));
    moveSignificant(rest, light, scratch, unevenness + kSignificantMean * spread);
  }
  // Averaging has carried some faint light into places that were already found to be lit.
  std::ranges::transform(
      light.voxels(), rest.voxels(), light.voxels().begin(),
      [](float lit, float left) { return lit > 0 ? std::max(lit + left, 0.0F) : 0; });
  return light;
}

bool hasBead(const Volume& psf, double noise) {
  const Box core = boxAround(findPeak(psf), {1, 1, 1}, psf.extent());
  return lightIn(psf, core) > kFaintestBead * noise * std::sqrt(voxelCount(core.extent));
}

}  // namespace

void replaceHotPixels(Volume& psf, double noise, std::vector<Note>& notes) {
  if (noise == 0) {
    return;
  }
  std::int64_t count = 0;
  forEachVoxel(psf, wholeBox(psf.extent()), [&](Index3 at, float& value) {
    if (value > kHotPixel * noise && isHot(psf, at, noise)) {
      value = ringAround(psf, at, 1).mean;
      ++count;
    }
  });
  if (count > 0) {
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("Evened out lone bright voxels (hot pixels) in the PSF: {} in all.", count)});
  }
}

void removeNoise(Volume& psf, double noise, double unevenness, std::vector<Note>& notes) {
  psf = significantLight(std::move(psf), noise, unevenness);
  if (!hasBead(psf, noise)) {
    throw Error(
        fmt::format("The PSF is empty: nothing in it stands out from its noise of {:.3g}. "
                    "Choose an image of a single, brighter bead.",
                    noise));
  }
  if (noise > 0) {
    const double ratio = brightestValue(psf) / noise;
    const bool dim = ratio < kDimBead;
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("Removed noise of {:.3g} a voxel around the PSF, whose peak is {:.0f} times "
                     "as high. Light too faint to stand out from it is lost.{}",
                     noise, ratio,
                     dim ? " Here that matters: record a brighter bead if you can." : ""),
         dim});
  }
}

}  // namespace limpid
