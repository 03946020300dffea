#pragma once

// Stacks on disk. The rest of the program knows no file format.

#include <filesystem>
#include <memory>

#include "core/image/stack.h"
#include "core/io/pending_file.h"

namespace limpid {

/// Reads the header and no voxels. Throws Error for a file that is missing, cut off or unsupported.
std::unique_ptr<Source> openStack(const std::filesystem::path& path);

/// Starts a file in the format that its name asks for, under a temporary name until finish().
/// Throws Error at once if it exists, cannot be created or would not fit on the disk.
std::unique_ptr<Sink> createStack(const std::filesystem::path& path, const StackInfo& info,
                                  IfExists ifExists);

}  // namespace limpid
