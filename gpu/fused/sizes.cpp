#include "gpu/fused/sizes.h"

#include <cmath>
#include <stdexcept>

#include "gpu/fused/tiles.h"

namespace limpid::fused {
namespace {

void forEachTile(int axis, const auto& visit) {
  if (axis == 0) {
    RowTiles::forEach(visit);
  } else if (axis == 1) {
    ColumnTiles::forEach(visit);
  } else {
    DepthTiles::forEach(visit);
  }
}

template <class Size>
Volume twiddlesOf(bool twisted) {
  Volume table({std::int64_t{2} * Size::twiddlesBefore(Size::kStages - 1), 1, 1});
  auto next = table.voxels().begin();
  for (int stage = 0; stage < Size::kStages - 1; ++stage) {
    const double twist = twisted && stage == 0 ? 0.25 : 0;
    for (int output = 0; output < Size::radix(stage); ++output) {
      for (int phase = 0; phase < Size::span(stage + 1); ++phase) {
        const double angle = -2 * std::numbers::pi * phase * (output - twist) / Size::span(stage);
        *next++ = static_cast<float>(std::cos(angle));
        *next++ = static_cast<float>(std::sin(angle));
      }
    }
  }
  return table;
}

}  // namespace

std::optional<Index3> smallestGrid(Index3 least, int sharedBytes) {
  constexpr int kBytesForSums = 256;
  Index3 grid;
  for (const int axis : kAxes) {
    forEachTile(axis, [&](auto tile) {
      if (grid[axis] == 0 && tile.kVoxels >= least[axis] &&
          tile.kSharedBytes + kBytesForSums <= sharedBytes) {
        grid[axis] = tile.kVoxels;
      }
    });
  }
  return voxelCount(grid) > 0 ? std::optional(grid) : std::nullopt;
}

Volume twiddleTable(Index3 grid, int axis) {
  Volume table;
  forEachTile(axis, [&]<class Tile>(Tile) {
    if (Tile::kVoxels == grid[axis]) {
      table = twiddlesOf<typename Tile::Size>(!Tile::kColumns);
    }
  });
  if (table.bytes().empty()) {
    throw std::logic_error("There are no fused kernels for " + formatExtent(grid));
  }
  return table;
}

}  // namespace limpid::fused
