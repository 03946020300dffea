#pragma once

// The lengths that have fused kernels, and how a block is shaped for each. Every entry costs
// seconds of compiling, and padding up to the next one costs little at run time, so the lists are
// short. They favour a camera's usual widths plus a PSF.

#include <algorithm>

#include "gpu/fused/stages.h"

namespace limpid::fused {

template <class RadixList, int LineCount, bool Columns, int Threads, int Copies = 1>
struct Tile {
  using Size = RadixList;
  static constexpr int kLines = LineCount;
  static constexpr bool kColumns = Columns;
  static constexpr int kThreads = Threads;
  static constexpr int kSharedBytes = Copies * kLines * Size::kPaddedLength * int{sizeof(Complex)};

  /// Along its axis of the grid.
  static constexpr int kVoxels = Columns ? Size::kLength : 2 * Size::kLength;
};

template <class... Tiles>
struct TileList {
  template <class Visitor>
  static void forEach(const Visitor& visit) {
    (visit(Tiles()), ...);
  }

  /// Calls `visit` with the tile for `voxels`.
  template <class Visitor>
  static void choose(std::int64_t voxels, const Visitor& visit) {
    forEach([&](auto tile) { tile.kVoxels == voxels ? visit(tile) : void(); });
  }
};

/// Enough whole warps for `butterflies`, in as few rounds as `most` threads allow.
constexpr int threadsFor(int butterflies, int most) {
  const int rounds = (butterflies + most - 1) / most;
  return ((butterflies + rounds - 1) / rounds + 31) / 32 * 32;
}

// A last radix of 16 keeps a row's shared memory free of bank conflicts.
template <int... Radix>
struct RowsOf {
  using Size = Radices<Radix..., 16>;
  static constexpr int kLines = Size::kLength > 1280 ? 1 : std::max(2304 / Size::kLength, 2);
  using Type = Tile<Size, kLines, false, threadsFor(Size::kLength* kLines / 16, 256)>;
};

// Wide tiles read whole cache lines; narrow ones leave room for several blocks on a multiprocessor.
template <int... Radix>
struct ColumnsOf {
  using Size = Radices<Radix...>;
  static constexpr int kLines = Size::kLength <= 576 ? 16 : Size::kLength <= 1536 ? 8 : 4;
  // From 3072 on, one block has a multiprocessor to itself.
  static constexpr int kMostThreads = Size::kLength < 2560   ? 576
                                      : Size::kLength < 3072 ? 640
                                                             : 1024;
  using Type = Tile<Size, kLines, true,
                    threadsFor(Size::kLength* kLines / std::max({Radix...}), kMostThreads)>;
};

template <int... Radix>
struct DepthOf {
  using Size = Radices<Radix...>;
  static constexpr int kLines = Size::kLength <= 96    ? 32
                                : Size::kLength <= 320 ? 16
                                : Size::kLength <= 512 ? 8
                                                       : 4;
  using Type =
      Tile<Size, kLines, true, threadsFor(Size::kLength* kLines / std::max({Radix...}), 320), 2>;
};

/// For several kernels along z. Three copies of half as many lines fit wherever `Plain` does.
template <class Plain>
using WeightedTile = Tile<typename Plain::Size, Plain::kLines / 2, true,
                          threadsFor(Plain::kThreads / 2, Plain::kThreads), 3>;

template <int... Radix>
using X = typename RowsOf<Radix...>::Type;
template <int... Radix>
using Y = typename ColumnsOf<Radix...>::Type;
template <int... Radix>
using Z = typename DepthOf<Radix...>::Type;

// 128 to 640 in steps of 64, 768, 896, 1024, 1152, 1280, 1344, 1536, 1792, 2048, 2240, 2304, 2560,
// 2688, 3072, 3328, 3584, 4096, 4224, 4480. Each half of a row fills whole cache lines: at 1120,
// where it does not, the update is a third slower.
using RowTiles =
    TileList<X<4>, X<6>, X<8>, X<10>, X<12>, X<14>, X<16>, X<3, 6>, X<4, 5>, X<4, 6>, X<4, 7>,
             X<4, 8>, X<6, 6>, X<5, 8>, X<6, 7>, X<6, 8>, X<7, 8>, X<8, 8>, X<7, 10>, X<6, 12>,
             X<8, 10>, X<7, 12>, X<8, 12>, X<8, 13>, X<8, 14>, X<8, 16>, X<11, 12>, X<10, 14>>;

// The same, with 1120 for 1152 and 4160 for 4224.
using ColumnTiles =
    TileList<Y<16, 8>, Y<16, 12>, Y<16, 16>, Y<20, 16>, Y<8, 6, 8>, Y<8, 7, 8>, Y<8, 8, 8>,
             Y<12, 6, 8>, Y<10, 8, 8>, Y<12, 8, 8>, Y<14, 8, 8>, Y<16, 8, 8>, Y<14, 10, 8>,
             Y<16, 10, 8>, Y<14, 12, 8>, Y<16, 12, 8>, Y<16, 14, 8>, Y<16, 16, 8>, Y<16, 14, 10>,
             Y<16, 12, 12>, Y<16, 16, 10>, Y<16, 14, 12>, Y<16, 16, 12>, Y<16, 16, 13>,
             Y<16, 16, 14>, Y<16, 16, 16>, Y<20, 16, 13>, Y<20, 16, 14>>;

// 32 to 160 in steps of 16, 192, 224, 256, 320, 384, 448, 512, 640, 768, 1024
using DepthTiles =
    TileList<Z<8, 4>, Z<8, 6>, Z<8, 8>, Z<10, 8>, Z<12, 8>, Z<14, 8>, Z<16, 8>, Z<12, 12>,
             Z<16, 10>, Z<16, 12>, Z<16, 14>, Z<16, 16>, Z<20, 16>, Z<8, 6, 8>, Z<8, 7, 8>,
             Z<8, 8, 8>, Z<10, 8, 8>, Z<12, 8, 8>, Z<16, 8, 8>>;

}  // namespace limpid::fused
