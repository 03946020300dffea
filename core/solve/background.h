#pragma once

#include <stop_token>
#include <vector>

#include "core/image/volume.h"

namespace limpid {

struct Background {
  double counts = 0;
  bool doubtful = false;  ///< Estimated without an empty area, so it may hold the sample's light.
};

/// The darkest thousandth of the means of small blocks. It errs low, because too high a background
/// would erase dim signal.
Background estimateBackground(const Volume& frame, std::stop_token stop = {});

/// The same for a frame that is seen a part at a time, in little memory.
class BackgroundTally {
 public:
  explicit BackgroundTally(Index3 frameExtent);

  /// Parts start at multiples of this.
  Index3 block() const { return block_; }

  void add(const Volume& part, Index3 origin, std::stop_token stop = {});
  Background result();

 private:
  Index3 block_;
  Index3 blocks_;
  std::vector<double> darkest_;
  std::vector<double> sample_;
};

}  // namespace limpid
