#pragma once

#include <string>
#include <string_view>

#include "core/io/contents.h"

namespace limpid {

/// What `limpid info --json` prints.
std::string infoToJson(const StackInfo& info, const Contents& contents);

/// `stack`, whose shape is known, with the calibration, channels, optics and recipe in such a text.
StackInfo withMetadataOf(std::string_view json, StackInfo stack);

}  // namespace limpid
