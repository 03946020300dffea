#pragma once

#include <vector>

#include "core/image/stack.h"
#include "core/picture/tone.h"

namespace limpid {

/// For each channel: the file's own colours, if they tell its channels apart.
std::vector<ColourMap> usualColours(const StackInfo& stack);

/// Those that a picture starts with. Transmitted light is bright everywhere, and would wash out the
/// others.
std::vector<std::int64_t> usualChannels(const StackInfo& stack);

}  // namespace limpid
