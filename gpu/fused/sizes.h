#pragma once

#include <optional>

#include "core/image/volume.h"

namespace limpid::fused {

/// The smallest grid that holds `least` and whose kernels fit in a block's `sharedBytes`, if any.
std::optional<Index3> smallestGrid(Index3 least, int sharedBytes);

/// The twiddle factors of all stages along `axis`, as a row of (re, im) pairs.
Volume twiddleTable(Index3 grid, int axis);

}  // namespace limpid::fused
