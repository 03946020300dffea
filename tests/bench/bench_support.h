#pragma once

#include <filesystem>
#include <vector>

#include "core/image/stack.h"

namespace limpid::test {

/// A 16-bit stack of any size that repeats one tile of beads, written a plane at a time.
void writeLargeStack(const std::filesystem::path& file, Index3 extent);

double median(std::vector<double> values);

/// Throws if the condition that was waited for never came.
void require(bool met);

}  // namespace limpid::test
