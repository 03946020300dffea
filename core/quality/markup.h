#pragma once

// Pieces of a self-contained HTML page.

#include <string>
#include <string_view>

#include "core/quality/figures.h"

namespace limpid::markup {

/// `plain` as text, in an element or a quoted attribute.
std::string text(std::string_view plain);

std::string figure(const Figure& picture);
std::string figure(const Graph& graph);

}  // namespace limpid::markup
