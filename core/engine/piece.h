#pragma once

#include "core/camera/levels.h"
#include "core/engine/tiling/seams.h"

namespace limpid {

/// One tile of one frame.
struct Piece {
  /// Pieces go through a channel at a time, so that each PSF is prepared on a device once.
  Piece(std::int64_t index, const Tiling& tiling, const StackInfo& result)
      : number(index),
        frame{.time = index / tiling.count() % result.timePoints,
              .channel = index / tiling.count() / result.timePoints},
        box(tiling.tileAt(index % tiling.count())) {}

  std::int64_t number;
  Frame frame;
  Box box;  ///< In the result.
};

/// What all tiles of a frame share.
struct FrameFacts {
  Levels levels;
  std::vector<float> denoisingRates;
  bool arePresumed = false;  ///< The levels are from a sample.
  bool haveSurvey = false;   ///< Then, whether a tile has since had the defects added.
};

/// Where a job keeps what it has done. Used from several threads at once.
class PieceStore {
 public:
  virtual ~PieceStore() = default;

  virtual std::optional<FrameFacts> factsOf(Frame frame) const = 0;
  virtual void keep(Frame frame, const FrameFacts& facts) = 0;
  virtual void keep(const Piece& piece, const Volume& voxels, const TileFaces& faces) = 0;

  /// Of a piece that has been kept.
  virtual TileFaces facesOf(std::int64_t piece) const = 0;
};

}  // namespace limpid
