#pragma once

#include "core/device/convolver.h"
#include "core/device/cpu/prefetch.h"

namespace limpid {

/// Rows whose length is a multiple of this are processed by vector instructions throughout.
inline constexpr int kCpuLanes = 16;

/// Runs `step` in place over row `y` of plane `z`, and returns its sums.
Fraction<float> runStepOnRow(const VoxelStep& step, std::span<float> row, int y, int z);

void runStepOnCells(const CellStep& step, int y, int z);

/// The first or the second volume that `step` reads, in `rows` rows from `origin` on.
Upcoming operandOf(const VoxelStep& step, int which, Int3 origin, std::int64_t rows);

}  // namespace limpid
