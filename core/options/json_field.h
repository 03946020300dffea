#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/image/box.h"

namespace limpid {

using Json = nlohmann::ordered_json;

/// A value of a recipe being read. Each function throws UsageError, naming the key.
struct JsonField {
  std::string_view key;
  const Json& value;

  void expect(bool holds, std::string_view what) const;

  double number() const;
  int wholeNumber() const;
  bool flag() const;
  std::string text() const;

  /// A list in square brackets, as it is written.
  std::string listAsText() const;

  /// With its identity pinned to it, if it has one.
  std::filesystem::path file() const;

  /// [[X0, X1], [Y0, Y1], [Z0, Z1]]
  Box box() const;

  /// A single value stands for a list of one.
  std::vector<JsonField> items() const;
  std::vector<JsonField> items(std::size_t count, std::string_view what) const;

  /// Of an object. `name` must outlive the result.
  JsonField member(std::string_view name) const;
};

/// JSON parsers let the last of two equal keys win; whoever edited the first would never know.
Json parseRefusingRepeatedKeys(std::string_view text);

Json boxToJson(const Box& box);

}  // namespace limpid
