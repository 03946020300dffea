#pragma once

#include "core/camera/defects.h"
#include "core/camera/tallies.h"

namespace limpid {

/// Up to some 16,000 blocks from all over the frame, without those that were not measured or are
/// saturated. Only their order depends on how the frame is read.
std::vector<NoiseBlock> sampleNoise(const FrameParts& frame, const Defects& defects = {});

/// The same without a copy, which from a GPU takes longer than finding them.
void useNoise(const FrameParts& frame, const Defects& defects, const UseBlocks& use);

}  // namespace limpid
