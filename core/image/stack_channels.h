#pragma once

#include <cstdint>
#include <vector>

#include "core/image/stack.h"

namespace limpid {

/// All but those of transmitted light.
std::vector<std::int64_t> fluorescentChannels(const StackInfo& stack);

// These count from 0, and throw UsageError if the stack has no such one.
void requireChannel(const StackInfo& stack, std::int64_t channel);
void requireTimePoint(const StackInfo& stack, std::int64_t time);

}  // namespace limpid
