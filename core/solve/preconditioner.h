#pragma once

// Most of a widefield image is haze. Steps that suit the haze are a tenth as long as detail could
// take, so the ratio's departures from its local mean are multiplied by a gain.
// docs/development/algorithms.md gives the reasons.

#include "core/device/convolver.h"
#include "core/psf/blur.h"
#include "core/solve/settings.h"

namespace limpid {

/// The highest gain that the PSF allows, for data of this extent. At least 1.
double mostDetailGain(const Blur& blur, Index3 data);

/// The gain holds for half of `length` iterations and then fades, so that the iterations end as
/// those with plain momentum do.
struct GainSchedule {
  double most = 1;
  int length = kPreconditionedIterations;

  double ofDetail(int iteration) const;

  /// With the same gain, regularisers would balance the data where they do without any. But they
  /// also shorten steps, so they catch up with it only as the detail settles.
  double ofPenalty(int iteration) const;

  /// Dense, bright detail can be unstable even so. Stable voxels take ever smaller steps, so a
  /// limit that closes in leaves them alone, and keeps the others from swinging. 0 for none.
  double mostFactor(int iteration) const;
};

/// The memory and the passes for the ratio's local mean.
class LocalRatio {
 public:
  LocalRatio(Convolver& convolver, Index3 data);
  static std::int64_t bytes(Index3 data);

  /// Of a ratio whose model is stored. It holds until the next call.
  formulas::LocalMean meanOf(const formulas::Ratio& ratio);

 private:
  Convolver* convolver_;
  Int3 cells_;
  std::array<Buffer, 2> buffers_;
};

}  // namespace limpid
