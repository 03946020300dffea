#include "core/io/provenance.h"

#include <nlohmann/json.hpp>

namespace limpid {

bool isProvenance(std::string_view text) {
  // Copying and printing JSON recurse, so a deep one would overflow the stack.
  constexpr int kDeepest = 100;
  const std::size_t key = text.find('"');
  if (key == std::string_view::npos || !text.substr(key).starts_with("\"limpid\"")) {
    return false;
  }
  int deepest = 0;
  const auto measure = [&](int depth, auto, auto&) {
    deepest = std::max(deepest, depth);
    return deepest <= kDeepest;
  };
  return nlohmann::json::parse(text, measure, false).is_object() && deepest <= kDeepest;
}

}  // namespace limpid
