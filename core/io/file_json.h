#pragma once

// A file in JSON: its path as text, or {"file": PATH, "sha256": HASH}. docs/reference/recipes.md
// has more.

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>

namespace limpid {

/// Keeps every byte of the name, and an identity that is pinned to it.
nlohmann::ordered_json fileToJson(const std::filesystem::path& path);

/// Empty if `json` has any other form.
std::optional<std::filesystem::path> fileFromJson(const nlohmann::ordered_json& json);

}  // namespace limpid
