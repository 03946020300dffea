#pragma once

// JSON inside image files, where any value may be missing or of another type than expected.

#include <nlohmann/json.hpp>
#include <optional>

#include "core/io/units.h"

namespace limpid {

/// Something that contains nothing, if `text` is not JSON.
inline nlohmann::json parseMetadata(std::string_view text) {
  return nlohmann::json::parse(text, nullptr, false);
}

/// Null if there is no such member.
inline const nlohmann::json& memberOf(const nlohmann::json& object, std::string_view key) {
  static const nlohmann::json kNull;
  const auto member = object.find(key);
  return member != object.end() ? *member : kNull;
}

/// An empty array if `value` is none.
inline const nlohmann::json& listOrNone(const nlohmann::json& value) {
  static const nlohmann::json kNone = nlohmann::json::array();
  return value.is_array() ? value : kNone;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
const nlohmann::json& listOrNone(nlohmann::json&&) = delete;

/// Null if there is no such item.
inline const nlohmann::json& itemOf(const nlohmann::json& list, std::size_t index) {
  static const nlohmann::json kNull;
  return index < listOrNone(list).size() ? list[index] : kNull;
}

inline std::string textOf(const nlohmann::json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

/// Micro-Manager writes some numbers in quotes.
inline std::optional<double> numberOf(const nlohmann::json& value) {
  return value.is_number() ? value.get<double>() : toNumber(textOf(value));
}

}  // namespace limpid
