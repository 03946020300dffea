#include "core/psf/tiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/parallel.h"
#include "core/psf/light.h"

namespace limpid {
namespace {

std::optional<Tile> measureTile(const Volume& psf, const Field& field, const Box& box) {
  double light = 0;
  double squares = 0;
  std::int64_t count = 0;
  forEachVoxel(psf, box, [&](Index3 at, const float& value) {
    const Index3 first{std::min(at.x, field.box().end().x - 4), at.y, at.z};
    for (std::int64_t x = 0; x < 4; ++x) {
      if (field.isFill(first + Index3{x})) {
        return;
      }
    }
    // Third differences see noise, and little of what is smooth.
    const float* run = &value + (first.x - at.x);
    const double difference = run[3] - run[0] - 3.0 * (run[2] - run[1]);
    squares += difference * difference;
    light += value;
    ++count;
  });
  if (2 * count < voxelCount(box.extent)) {
    return std::nullopt;
  }
  return Tile{
      .centre = {box.origin.x + (box.extent.x - 1) / 2.0, box.origin.y + (box.extent.y - 1) / 2.0,
                 static_cast<double>(box.origin.z)},
      .mean = light / count,
      .noise = std::sqrt(squares / (20 * count))};
}

}  // namespace

Index3 tileGrid(const Field& field) {
  const Index3 extent = field.box().extent;
  return {std::min(kTilesAcross, extent.x / 2), std::min(kTilesAcross, extent.y / 2), extent.z};
}

double noiseOfTile(double noiseOfVoxel, const Field& field) {
  return noiseOfVoxel *
         std::sqrt(1.0 * voxelCount(tileGrid(field)) / voxelCount(field.box().extent));
}

std::vector<std::optional<Tile>> measureTiles(const Volume& psf, const Field& field) {
  const Box& box = field.box();
  const Index3 grid = tileGrid(field);
  const auto corner = [&](Index3 tile) {
    return box.origin +
           Index3{tile.x * box.extent.x / grid.x, tile.y * box.extent.y / grid.y, tile.z};
  };
  std::vector<std::optional<Tile>> tiles(voxelCount(grid));
  parallelFor(grid.z, [&](std::int64_t z) {
    forEachIndex({grid.x, grid.y, 1}, [&](Index3 tile) {
      tile.z = z;
      tiles[linearIndex(tile, grid)] =
          measureTile(psf, field, {corner(tile), corner(tile + Index3{1, 1, 1}) - corner(tile)});
    });
  });
  return tiles;
}

std::vector<Tile> measuredOnly(std::span<const std::optional<Tile>> tiles) {
  std::vector<Tile> measured;
  for (const std::optional<Tile>& tile : tiles) {
    if (tile) {
      measured.push_back(*tile);
    }
  }
  return measured;
}

double shareInFloor(const Volume& psf, const Field& field) {
  const std::int64_t focus = findPeak(psf).z;
  const std::vector<Tile> tiles = measuredOnly(measureTiles(psf, field));
  std::vector<double> means;
  for (const Tile& tile : tiles) {
    if (tile.centre.z == focus) {
      means.push_back(tile.mean);
    }
  }
  const double total = std::transform_reduce(tiles.begin(), tiles.end(), 0.0, std::plus(),
                                             [](const Tile& tile) { return tile.mean; });
  return means.empty() || total <= 0 ? 0 : median(means) * tiles.size() / total;
}

}  // namespace limpid
