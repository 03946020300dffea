#pragma once

#include "core/job/device_queue.h"
#include "core/job/engine/prepared_job.h"

namespace limpid {

/// The memory that storing a tile of some extent takes.
using WritingBytes = std::function<std::int64_t(Index3 tile)>;

/// What the pieces of one job would cost, however it is divided.
class PieceCosts {
 public:
  PieceCosts(const PreparedJob& job, const DeviceQueue& devices, WritingBytes writingBytes);

  PieceCost of(const Tiling& tiling) const;

  /// The largest box of the solver's frame that one of its tiles is made from.
  Index3 neededFor(const Tiling& tiling) const;

 private:
  PieceCost ofSolving(const Tiling& tiling, Frame frame, const Box& box) const;

  const PreparedJob& job_;
  const DeviceQueue& devices_;
  WritingBytes writingBytes_;
  std::vector<Frame> samples_;
  Recipe recipe_;  ///< As the solver gets it.
  Recipe tileRecipe_;
  Index3 psfExtent_{1, 1, 1};
  std::int64_t psfBytes_ = 0;
};

/// For solving a tile's window as if it were the whole frame.
Recipe recipeForTiles(const PreparedJob& job);

}  // namespace limpid
