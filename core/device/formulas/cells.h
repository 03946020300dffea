#pragma once

// Smooth fields over the data, held as one value for each cell of 4 x 4 x 4 voxels.

#include "core/device/formulas/lanes.h"

namespace limpid::formulas {

inline constexpr int kCellSide = 4;

/// A weighted sum over a cell's voxels, and the sum of the weights.
using Cell = Fraction<float>;

/// A binomial filter along one axis, with nothing beyond the faces.
struct SmoothCells {
  /// In voxels squared, together with summing into cells and interpolating between them.
  static constexpr double kVariance = 36;

  Int3 cells;
  const Cell* from = nullptr;
  Cell* to = nullptr;
  int axis = 0;
  bool takesMean = false;  ///< Then the numerator is the mean.

  LIMPID_INLINE void operator()(Int3 at) const {
    constexpr int kReach = 4;
    constexpr float kTaps[]{1, 8, 28, 56, 70, 56, 28, 8, 1};
    const int position = axis == 0 ? at.x : axis == 1 ? at.y : at.z;
    const int length = axis == 0 ? cells.x : axis == 1 ? cells.y : cells.z;
    const std::int64_t stride = axis == 0 ? 1 : std::int64_t{cells.x} * (axis == 1 ? 1 : cells.y);
    const std::int64_t offset = offsetOf(at, cells);
    Cell sum;
    unroll<2 * kReach + 1>([&](auto tap) {
      if (const int step = tap - kReach; position + step >= 0 && position + step < length) {
        const Cell cell = from[offset + step * stride];
        sum += Cell{kTaps[tap] / 256 * cell.numerator, kTaps[tap] / 256 * cell.denominator};
      }
    });
    to[offset] = takesMean ? Cell{sum.denominator > 0 ? sum.numerator / sum.denominator : 0} : sum;
  }
};

/// Means of cells, interpolated between their centres.
struct LocalMean {
  Int3 cells;
  const Cell* means = nullptr;

  /// `voxel.x` is a multiple of the width, or of the cell's side.
  template <int Width>
  LIMPID_INLINE Lanes<Width> at(Int3 voxel) const {
    const auto row = [&](int y, int z) { return means + offsetOf({0, y, z}, cells); };
    const int y = voxel.y / kCellSide;
    const int z = voxel.z / kCellSide;
    const int otherY = smaller(larger(y + towardsOther(voxel.y), 0), cells.y - 1);
    const int otherZ = smaller(larger(z + towardsOther(voxel.z), 0), cells.z - 1);
    const Cell* const rows[]{row(y, z), row(otherY, z), row(y, otherZ), row(otherY, otherZ)};

    constexpr int kColumns = (Width + kCellSide - 1) / kCellSide + 2;
    float columns[kColumns];
    unroll<kColumns>([&](auto i) {
      const int x = smaller(larger(voxel.x / kCellSide + i - 1, 0), cells.x - 1);
      columns[i] = between(between(rows[0][x].numerator, rows[1][x].numerator, voxel.y),
                           between(rows[2][x].numerator, rows[3][x].numerator, voxel.y), voxel.z);
    });
    Lanes<Width> mean;
    unroll<Width>([&](auto i) {
      const int x = Width < kCellSide ? voxel.x + i : i;
      constexpr int kOwn = decltype(i)::value / kCellSide + 1;
      mean[i] =
          between(columns[kOwn], towardsOther(x) < 0 ? columns[kOwn - 1] : columns[kOwn + 1], x);
    });
    return mean;
  }

 private:
  LIMPID_INLINE static int towardsOther(int position) {
    return position % kCellSide < kCellSide / 2 ? -1 : 1;
  }

  LIMPID_INLINE static float between(float own, float other, int position) {
    const float fromCentre = static_cast<float>(position % kCellSide) - (kCellSide - 1) / 2.0F;
    return own + (other - own) * (fabsf(fromCentre) / kCellSide);
  }
};

}  // namespace limpid::formulas
