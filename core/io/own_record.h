#pragma once

// Limpid's own line of JSON in the files that it writes, for what their formats cannot hold.

#include "core/io/layout.h"

namespace limpid {

/// An object in ASCII, with the keys "channels", "objective", "origin_um" and perhaps "scale".
std::string encodeOwnRecord(const StackInfo& info, const std::optional<ValueScale>& scale);

/// Fills in what is not known yet, and returns the scale of the values if there is one.
std::optional<ValueScale> readOwnRecord(std::string_view text, Description& stack);

/// The same, with the scale given to the layout's files.
void applyOwnRecord(std::string_view text, Layout& layout);

}  // namespace limpid
