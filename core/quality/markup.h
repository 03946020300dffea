#pragma once

// Pieces of a self-contained HTML page.

#include <string>
#include <string_view>

#include "core/quality/figures.h"

namespace limpid::markup {

/// `plain` as text, in an element or a quoted attribute.
std::string text(std::string_view plain);

/// Without the folders of any paths in it.
std::string paragraph(const std::string& sentences, bool warning);

std::string verdict(std::string_view heading, const std::vector<std::string>& reasons);

/// `body` is HTML.
std::string page(std::string_view title, std::string_view body);

std::string figure(const Figure& picture);
std::string figure(const Graph& graph);

}  // namespace limpid::markup
