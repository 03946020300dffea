#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace limpid {

/// "512 MiB", "1.5 GiB".
std::string formatBytes(std::int64_t bytes);

/// "12.5 s", "14 min", "3.2 h".
std::string formatSeconds(double seconds);

/// "1 stack", "3 stacks".
std::string counted(std::int64_t count, std::string_view noun);

/// All text in Limpid is UTF-8, whatever the system's own encoding of paths.
std::string pathToText(const std::filesystem::path& path);
std::filesystem::path textToPath(std::string_view text);

/// A path in quotes, for messages.
std::string quotePath(const std::filesystem::path& path);

}  // namespace limpid
