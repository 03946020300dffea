#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace limpid {

/// Why `bytes` do not fit on the disk of `path`, worded to follow "Cannot write NAME: ". Empty if
/// they do.
std::string lackOfRoom(const std::filesystem::path& path, std::int64_t bytes);

}  // namespace limpid
