#pragma once

#include "core/image/stack.h"

namespace limpid {

/// Uninitialised voxels to read a box of the stack into. Throws OutOfMemory before allocating what
/// cannot fit.
Volume roomToRead(const StackInfo& info, Index3 extent);

}  // namespace limpid
