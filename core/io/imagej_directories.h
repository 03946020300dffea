#pragma once

// The bytes of an ImageJ TIFF other than its voxels, in this machine's byte order.
//
// ImageJ reads only the first directory and expects all planes back to back behind it, even past
// the 4 GiB that a TIFF can address. libtiff cannot write that: it puts a directory after each
// plane, cannot describe planes that it did not write itself, and stops at 4 GiB.

#include <cstdint>
#include <string>

#include "core/image/stack.h"

namespace limpid {

inline constexpr std::int64_t kTiffHeaderBytes = 8;

/// No directory but the first is larger.
inline constexpr std::int64_t kMaxDirectoryBytes = 192;

struct ImageJPlacement {
  std::int64_t voxels = 0;
  std::int64_t directories = 0;
  std::int64_t directoryCount = 1;
};

std::string encodeTiffHeader(const ImageJPlacement& placement);
std::string encodeImageJDirectories(const StackInfo& info, const ImageJPlacement& placement);

}  // namespace limpid
