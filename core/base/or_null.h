#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace limpid {

template <class T>
nlohmann::ordered_json orNull(const std::optional<T>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace limpid
