#pragma once

#include "core/device/convolver.h"
#include "core/device/cpu/penalty_slopes.h"

namespace limpid {

/// The memory side of a convolver whose device is the host.
class HostConvolver : public Convolver {
 public:
  explicit HostConvolver(Index3 grid) : grid_(grid) {}

  Buffer allocate(std::int64_t bytes) override;
  Buffer upload(const Volume& volume, std::int64_t rowLength) final;
  void download(const float* from, Index3 origin, Scaling scaling, Volume& part) final;
  Fraction<double> download(const Fraction<double>* sums) final { return *sums; }
  void find(const PenaltySlopes& slopes) final { findOnHost(slopes); }
  void runOnCells(const CellStep& step) final;

 private:
  Index3 grid_;
};

}  // namespace limpid
