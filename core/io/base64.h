#pragma once

#include <string>
#include <string_view>

namespace limpid {

std::string toBase64(std::string_view bytes);

/// Throws Error if `text` is no such thing.
std::string fromBase64(std::string_view text);

}  // namespace limpid
