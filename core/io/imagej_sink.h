#pragma once

#include <filesystem>
#include <memory>

#include "core/image/stack.h"
#include "core/io/pending_file.h"

namespace limpid {

std::unique_ptr<Sink> createImageJTiff(const std::filesystem::path& path, const StackInfo& info,
                                       IfExists ifExists);

}  // namespace limpid
