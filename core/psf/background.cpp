#include "core/psf/background.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/psf/light.h"
#include "core/psf/noise.h"

namespace limpid {
namespace {

constexpr std::int64_t kTilesAcross = 8;

/// A rectangle of one plane.
struct Tile {
  Vector3 centre;
  double mean = 0;
  double noise = 0;
};

double quantile(std::vector<double> values, double share) {
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

double median(const std::vector<double>& values) {
  return (quantile(values, 0.5 - 1e-9) + quantile(values, 0.5)) / 2;
}

Tile measureTile(const Volume& psf, const Box& box) {
  // Third differences see noise, and little of what is smooth.
  double squares = 0;
  forEachVoxel(psf, box, [&](Index3 at, const float& value) {
    const float* run = &value + (std::min(at.x, psf.extent().x - 4) - at.x);
    const double difference = run[3] - run[0] - 3.0 * (run[2] - run[1]);
    squares += difference * difference;
  });
  return {.centre = {box.origin.x + (box.extent.x - 1) / 2.0,
                     box.origin.y + (box.extent.y - 1) / 2.0, static_cast<double>(box.origin.z)},
          .mean = lightIn(psf, box) / voxelCount(box.extent),
          .noise = std::sqrt(squares / (20 * voxelCount(box.extent)))};
}

Index3 tileGrid(Index3 extent) {
  return {std::min(kTilesAcross, extent.x / 2), std::min(kTilesAcross, extent.y / 2), extent.z};
}

double noiseOfTile(double noiseOfVoxel, Index3 extent) {
  return noiseOfVoxel * std::sqrt(1.0 * voxelCount(tileGrid(extent)) / voxelCount(extent));
}

std::vector<Tile> measureTiles(const Volume& psf) {
  const Index3 extent = psf.extent();
  const Index3 grid = tileGrid(extent);
  const auto corner = [&](Index3 tile) {
    return Index3{tile.x * extent.x / grid.x, tile.y * extent.y / grid.y, tile.z};
  };
  std::vector<Tile> tiles(voxelCount(grid));
  parallelFor(grid.z, [&](std::int64_t z) {
    forEachIndex({grid.x, grid.y, 1}, [&](Index3 tile) {
      tile.z = z;
      tiles[linearIndex(tile, grid)] =
          measureTile(psf, {corner(tile), corner(tile + Index3{1, 1, 1}) - corner(tile)});
    });
  });
  return tiles;
}

/// The darkest quarter of the tiles. Its level is the mean of the brightest of them.
struct Darkness {
  Background background;
  double spread = 0;  ///< From there down to the 2nd percentile.
  double medianTile = 0;
};

Darkness measureDarkness(const Volume& psf) {
  std::vector<Tile> tiles = measureTiles(psf);
  std::ranges::sort(tiles, {}, &Tile::mean);
  std::vector<double> noises(tiles.size() / 4);
  std::ranges::transform(std::span(tiles).first(noises.size()), noises.begin(), &Tile::noise);
  const double level = tiles[tiles.size() / 4].mean;
  return {
      {level, median(noises)}, level - tiles[tiles.size() / 50].mean, tiles[tiles.size() / 2].mean};
}

/// A model's wings keep falling; an offset is flat. A very wide kernel is nearly flat too, but has
/// neither a peak that towers over it nor noise.
bool isPlateau(const Darkness& dark, double brightest) {
  const auto [level, noise] = dark.background;
  const double height = brightest - level;
  return dark.spread < level / 3 && (height > 20 * dark.spread || height < 50 * noise);
}

/// Noise that was cut off at zero, or not at all, when someone subtracted the offset.
bool isNoiseAboutZero(const Volume& psf, const Darkness& dark) {
  const std::span<const float> voxels = psf.voxels();
  const double count = voxels.size();
  if (std::ranges::count_if(voxels, [](float value) { return value < 0; }) > 0.02 * count) {
    return true;
  }
  return std::ranges::count(voxels, 0.0F) > 0.02 * count && dark.spread < dark.background.level &&
         dark.spread < 2.5 * noiseOfTile(dark.background.noise, psf.extent());
}

/// The noise of a photon counter whose background is a sprinkling of lone counts; otherwise 0.
double loneCountNoise(const Volume& psf) {
  const Index3 extent = psf.extent();
  std::int64_t count = 0;
  double squares = 0;
  forEachVoxel(psf, {{1, 0, 0}, extent - Index3{2, 0, 0}}, [&](Index3 at, const float& value) {
    if (value > 0 && (&value)[-1] == 0 && (&value)[1] == 0) {
      squares += static_cast<double>(value) * value;
      count += lightIn(psf, boxAround(at, {2, 2, 1}, extent)) == value ? 1 : 0;
    }
  });
  return count >= 20 ? std::sqrt(squares / voxelCount(extent)) : 0;
}

/// Per voxel along `axis`, from the planes of `focus`: they are dark even in a widefield PSF.
double slopeAlong(int axis, const std::vector<Tile>& tiles, Index3 grid, const Box& focus) {
  Index3 across;
  across[axis] = grid[axis] / 2;
  std::vector<double> slopes;
  forEachIndex(Index3{grid.x, grid.y, focus.extent.z} - across, [&](Index3 at) {
    at.z += focus.origin.z;
    const Tile& from = tiles[linearIndex(at, grid)];
    const Tile& to = tiles[linearIndex(at + across, grid)];
    slopes.push_back((to.mean - from.mean) / (to.centre - from.centre)[axis]);
  });
  return median(slopes);
}

/// A widefield PSF's cone may fill whole planes. It lifts the levels on both sides of the focus
/// alike, which drift and bleaching do not, so that much of each level is light and not offset.
std::vector<double> withoutCone(const std::vector<double>& levels, std::int64_t focus) {
  const std::int64_t reach = std::min(focus, std::ssize(levels) - 1 - focus);
  const std::span inFocus =
      reach > 0 ? std::span(levels).subspan(focus - 1, 3) : std::span(levels).subspan(focus, 1);
  const double floor = std::reduce(inFocus.begin(), inFocus.end()) / inFocus.size();
  std::vector<double> offsets = levels;
  for (std::int64_t z = 0; z < std::ssize(levels); ++z) {
    const std::int64_t distance = std::min(std::abs(z - focus), reach);
    offsets[z] -=
        std::max(std::min(levels[focus - distance], levels[focus + distance]) - floor, 0.0);
  }
  return offsets;
}

/// The offset at each voxel: a level for each plane, and one slope for all.
struct Offset {
  std::vector<double> levels;
  Vector3 slope;
  double highestPatches = 0;  ///< How far bright tiles far from the bead lie above the fit.

  double tiltAt(double x, double y) const { return slope.x * x + slope.y * y; }
};

/// The tiles of the half of a plane that is farthest from the bead, where its rings are faintest.
std::vector<double> levelsFarFrom(Index3 bead, std::vector<Tile> plane, const Offset& offset) {
  std::ranges::sort(plane, std::greater(), [&](const Tile& tile) {
    return std::hypot(tile.centre.x - bead.x, tile.centre.y - bead.y);
  });
  std::vector<double> levels;
  for (const Tile& tile : std::span(plane).first(plane.size() / 2)) {
    levels.push_back(tile.mean - offset.tiltAt(tile.centre.x, tile.centre.y));
  }
  return levels;
}

/// In so tight a crop, the bead's own light would pass for slope and drift.
bool beadFillsField(const Volume& psf, Index3 peak, double noise) {
  const Box plane = sliceOf(wholeBox(psf.extent()), 2, peak.z);
  const double bright = psf[peak] / 4 + 2 * noise;
  std::int64_t count = 0;
  forEachVoxel(psf, plane, [&](Index3, float value) { count += value > bright ? 1 : 0; });
  return count > 0.03 * voxelCount(plane.extent);
}

Offset fitOffset(const Volume& psf, Index3 peak) {
  const Index3 grid = tileGrid(psf.extent());
  const std::vector<Tile> tiles = measureTiles(psf);
  const Box focus = boxAround(peak, {0, 0, 1}, psf.extent());
  Offset offset{.slope = {slopeAlong(0, tiles, grid, focus), slopeAlong(1, tiles, grid, focus)}};
  const std::int64_t tilesInPlane = grid.x * grid.y;
  for (std::int64_t z = 0; z < grid.z; ++z) {
    const std::span plane = std::span(tiles).subspan(z * tilesInPlane, tilesInPlane);
    const std::vector<double> far = levelsFarFrom(peak, {plane.begin(), plane.end()}, offset);
    offset.levels.push_back(median(far));
    if (z == peak.z) {
      offset.highestPatches = quantile(far, 0.9) - median(far);
    }
  }
  offset.levels = withoutCone(offset.levels, peak.z);
  return offset;
}

/// Noise makes equal values at the very top of a bright bead unlikely, unless they were cut off.
void checkSaturation(const Volume& psf, const Background& background, std::vector<Note>& notes) {
  const float brightest = brightestValue(psf);
  const auto count = std::ranges::count(psf.voxels(), brightest);
  if (count >= 5 && background.noise > 0 && brightest > 50 * background.noise) {
    notes.push_back({Note::Topic::Psf,
                     fmt::format("The bead seems saturated: {} voxels share the top value, {:g}. "
                                 "That makes the PSF too wide; record it with less light.",
                                 count, brightest + background.level),
                     true});
  }
}

}  // namespace

std::optional<Background> findBackground(const Volume& psf) {
  const Index3 extent = psf.extent();
  if (std::min(extent.x, extent.y) < kTilesAcross) {
    return std::nullopt;  // Too narrow to show anything around the bead.
  }
  const Darkness dark = measureDarkness(psf);
  Background background = dark.background;
  // The median tile holds light too if it lies farther above the darkest than noise explains.
  const double darkest = background.level - dark.spread;
  background.level = std::min(dark.medianTile, darkest + 3 * noiseOfTile(background.noise, extent));
  if (!isPlateau(dark, brightestValue(psf)) && !isNoiseAboutZero(psf, dark)) {
    background = {.noise = loneCountNoise(psf)};
  }
  const double weight = (std::abs(background.level) + background.noise) * voxelCount(extent);
  const bool isRounding = weight < 1e-4 * lightIn(psf, wholeBox(extent));
  return isRounding ? std::nullopt : std::optional(background);
}

double subtractBackground(Volume& psf, const Background& background, std::vector<Note>& notes) {
  const Box whole = wholeBox(psf.extent());
  // Roughly first, for the focus cannot be found among offset and hot pixels.
  forEachVoxel(psf, whole, [&](Index3, float& value) { value -= background.level; });
  replaceHotPixels(psf, background.noise, notes);

  checkSaturation(psf, background, notes);

  const Index3 peak = findPeak(psf);
  const Offset offset = beadFillsField(psf, peak, background.noise)
                            ? Offset{.levels = std::vector<double>(whole.extent.z)}
                            : fitOffset(psf, peak);
  forEachVoxel(psf, whole, [&](Index3 at, float& value) {
    value -= offset.levels[at.z] + offset.tiltAt(at.x, at.y);
  });
  const Index3 middle = middleOf(whole.extent);
  const double typical =
      background.level + median(offset.levels) + offset.tiltAt(middle.x, middle.y);
  if (std::abs(typical) > background.noise / 10) {
    notes.push_back({Note::Topic::Psf,
                     fmt::format("Subtracted a background of {:.4g} from the PSF.", typical)});
  }
  return std::max(offset.highestPatches - 2 * noiseOfTile(background.noise, whole.extent), 0.0);
}

}  // namespace limpid
