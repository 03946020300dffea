#pragma once

// Most of a widefield image is haze. Steps that suit the haze are a tenth as long as detail could
// take, so the ratio's departures from its local mean are multiplied by a gain. docs/algorithms.md
// gives the reasons.

#include "core/device/convolver.h"
#include "core/psf/blur.h"

namespace limpid {

/// The highest gain with which steps stay stable, for data of this extent. At least 1.
double mostDetailGain(const Volume& psf, Index3 data);
double mostDetailGain(const Blur& blur, Index3 data);

/// It fades to 1, so that the iterations end as those with plain momentum do.
double detailGainAt(int iteration, double most);

/// Dense, bright detail can be unstable even so. Stable voxels take ever smaller steps, so a limit
/// that closes in leaves them alone, and keeps the others from swinging.
double mostFactorAt(int iteration);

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
