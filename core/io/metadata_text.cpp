#include "core/io/metadata_text.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace limpid {

std::string cleanText(std::string_view text) {
  using Json = nlohmann::json;
  std::string clean(text);
  std::erase_if(clean, [](unsigned char letter) { return letter < ' ' || letter == 127; });
  return Json::parse(Json(clean).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string fromLatin1(std::string_view bytes) {
  std::u16string wide;
  for (const unsigned char letter : bytes.substr(0, bytes.find('\0'))) {
    wide += letter;
  }
  return fromUtf16(wide);
}

// Paths are the standard library's one conversion that is not deprecated.
std::string fromUtf16(const std::u16string& text) {
  try {
    return pathToText(text);
  } catch (const std::system_error&) {
    return {};
  }
}

std::u16string toUtf16(std::string_view text) {
  return textToPath(cleanText(text)).u16string();
}

}  // namespace limpid
