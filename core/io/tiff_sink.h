#pragma once

#include <filesystem>
#include <memory>

#include "core/image/stack.h"
#include "core/io/pending_file.h"
#include "core/io/writing.h"

namespace limpid {

enum class TiffKind { ImageJ, Ome };

std::unique_ptr<Sink> createTiff(TiffKind kind, const std::filesystem::path& path,
                                 const StackInfo& info, IfExists ifExists, Writing writing,
                                 std::stop_token stop);

}  // namespace limpid
