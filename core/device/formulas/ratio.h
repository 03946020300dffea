#pragma once

// How the data compare with the blurred probe, voxel by voxel and cell by cell.

#include "core/device/formulas/cells.h"
#include "core/device/formulas/data.h"

namespace limpid::formulas {

/// Of the data's scale: keeps the ratio finite.
inline constexpr float kLeastModel = 1e-6F;

/// Hv -> m y / (Hv + c). Sums the squared misfit, unmeasured voxels too: the sum is only
/// read for whether it has overflowed.
struct Ratio {
  Data data;
  float inverseScale = 1;
  float noiseFloor = 0;  ///< In units of the scale.
  float leastModel = kLeastModel;
  float limit = FLT_MAX;  ///< Of the ratio's size.
  float shift = 0;        ///< Taken from each measured voxel's ratio, for the update to add again.
  float lowering = 0;     ///< Taken from the data, which may then be negative.

  /// Hv, padded as the data are, if an earlier pass has stored it.
  const float* stored = nullptr;
  /// Then the ratio's departures from its local mean are multiplied by this.
  float gain = 1;
  LocalMean localMean;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>& blurred, Int3 at,
                                        LaneSums<Width>& sums) const {
    if (at.x >= data.width) {
      return {};
    }
    Lanes<Width> weights;
    if (stored == nullptr) {
      return weighted(modelOf(blurred), at, weights, sums);
    }
    const Lanes<Width> ratios = weighted(storedModel<Width>(at), at, weights, sums);
    const Lanes<Width> mean = localMean.at<Width>(at);
    return eachLane<Width>(
        [&](int i) { return gain * ratios[i] - (gain - 1) * weights[i] * mean[i]; });
  }

  template <int Width>
  LIMPID_INLINE Lanes<Width> storedModel(Int3 at) const {
    return modelOf(loadLanes<Width>(stored + offsetOf(at, data.padded)));
  }

  /// m times the ratio; `weights` receives m.
  template <int Width>
  LIMPID_INLINE Lanes<Width> weighted(const Lanes<Width>& model, Int3 at, Lanes<Width>& weights,
                                      LaneSums<Width>& sums) const {
    const auto ratioAt = [&](int i, float counts) {
      const float observed = counts * inverseScale - lowering;
      sums.numerator[i] += (observed - model[i]) * (observed - model[i]);
      return observed / (model[i] == 0 ? FLT_EPSILON : model[i]);
    };
    if (limit == FLT_MAX && data.areAllMeasured<Width>(at)) {
      const Lanes<Width> raw = data.raw<Width>(at);
      weights = allLanes<Width>(1);
      return eachLane<Width>([&](int i) { return ratioAt(i, data.fromZero(raw[i])) - shift; });
    }
    const Lanes<Width> counts = data.counts<Width>(at);
    weights = eachLane<Width>([&](int i) { return data.weightOf(counts[i]); });
    const Lanes<Width> ratios = eachLane<Width>([&](int i) {
      const float ratio = smaller(larger(ratioAt(i, larger(counts[i], 0.0F)), -limit), limit);
      return counts[i] < 0 ? 0 : ratio - shift;
    });
    if (data.saturatedWeight == 0) {
      return ratios;
    }
    const float ceiling = data.leastSaturated() * inverseScale - lowering;
    return eachLane<Width>([&](int i) {
      const float pull = data.saturatedWeight * (larger(ceiling / model[i], 1.0F) - shift);
      return counts[i] == Data::kSaturated ? pull : ratios[i];
    });
  }

 private:
  template <int Width>
  LIMPID_INLINE Lanes<Width> modelOf(const Lanes<Width>& blurred) const {
    return eachLane<Width>([&](int i) { return larger(blurred[i] + noiseFloor, leastModel); });
  }
};

/// Weighs the ratio by the model. Departures from such a mean add no light and take none.
struct SumRatios {
  Int3 cells;
  Ratio ratio;
  Cell* to = nullptr;

  /// For `Width` voxels' worth of cells from `cell` on.
  template <int Width = kCellSide>
  LIMPID_INLINE void operator()(Int3 cell) const {
    const Int3 first{cell.x * kCellSide, cell.y * kCellSide, cell.z * kCellSide};
    LaneSums<Width> totals;
    LaneSums<Width> misfit;
    for (int row = 0; row < kCellSide * kCellSide; ++row) {
      const Int3 at = first + Int3{0, row % kCellSide, row / kCellSide};
      if (at.y < ratio.data.padded.y && at.z < ratio.data.padded.z) {
        const Lanes<Width> model = ratio.storedModel<Width>(at);
        Lanes<Width> weights;
        const Lanes<Width> ratios = ratio.weighted(model, at, weights, misfit);
        totals = {
            eachLane<Width>([&](int i) { return totals.numerator[i] + model[i] * ratios[i]; }),
            eachLane<Width>([&](int i) { return totals.denominator[i] + model[i] * weights[i]; })};
      }
    }
    for (int part = 0; part < Width / kCellSide && cell.x + part < cells.x; ++part) {
      Cell sum;
      unroll<kCellSide>([&](int i) {
        if (const int lane = part * kCellSide + i; first.x + lane < ratio.data.width) {
          sum += Cell{totals.numerator[lane], totals.denominator[lane]};
        }
      });
      to[offsetOf(cell, cells) + part] = sum;
    }
  }
};

}  // namespace limpid::formulas
