#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

namespace limpid {

/// In hexadecimal. That of a folder is the hash of the lines "HASH  NAME" of its files, in the
/// order of their names. Throws Error if something cannot be read.
std::string sha256Of(const std::filesystem::path& path, std::stop_token stop = {});

}  // namespace limpid
