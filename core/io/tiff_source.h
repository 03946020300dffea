#pragma once

#include <filesystem>
#include <memory>

#include "core/image/stack.h"

namespace limpid {

/// Null if the file is not a TIFF file. Throws BadFile.
std::unique_ptr<Source> openTiff(const std::filesystem::path& path);

}  // namespace limpid
