#pragma once

#include <string>
#include <string_view>

namespace limpid {

/// A name that is fit for a terminal, XML and JSON: valid UTF-8 without control characters.
std::string cleanText(std::string_view text);

/// The text before the first NUL, from the Latin-1 of makers' binary headers.
std::string fromLatin1(std::string_view bytes);

/// Empty if the text is not valid.
std::string fromUtf16(const std::u16string& text);
std::u16string toUtf16(std::string_view text);

}  // namespace limpid
