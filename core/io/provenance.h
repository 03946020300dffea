#pragma once

#include <string_view>

namespace limpid {

/// Whether `text` is JSON as Limpid writes it: an object whose first key is "limpid".
bool isProvenance(std::string_view text);

}  // namespace limpid
