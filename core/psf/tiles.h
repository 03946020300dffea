#pragma once

// The background of a PSF is measured in tiles: rectangles of one plane.

#include <optional>
#include <vector>

#include "core/psf/field.h"

namespace limpid {

inline constexpr std::int64_t kTilesAcross = 8;

struct Tile {
  Vector3 centre;
  double mean = 0;
  double noise = 0;
};

Index3 tileGrid(const Field& field);

/// The noise of a tile's mean.
double noiseOfTile(double noiseOfVoxel, const Field& field);

/// In the order of tileGrid(), and empty where a tile is mostly fill. The field is at least
/// kTilesAcross voxels wide.
std::vector<std::optional<Tile>> measureTiles(const Volume& psf, const Field& field);

/// Those that are not empty.
std::vector<Tile> measuredOnly(std::span<const std::optional<Tile>> tiles);

/// The share of the light that lies under the median tile of the focal plane, where even a
/// widefield PSF is dark.
double shareInFloor(const Volume& psf, const Field& field);

}  // namespace limpid
