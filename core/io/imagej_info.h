#pragma once

// The text of ImageJ's Image > Show Info, where Limpid keeps a result's provenance. One tag holds
// blocks of metadata and another their sizes. The first block lists the kinds of the others.

#include <cstdint>
#include <string>

#include "core/io/tiff_directory.h"

namespace limpid {

inline constexpr std::uint16_t kImageJBlockSizesTag = 50838;
inline constexpr std::uint16_t kImageJBlocksTag = 50839;

/// The two tags' values, in this machine's byte order.
struct ImageJInfo {
  std::string blockSizes;
  std::string blocks;
};

/// ImageJ garbles text beyond Latin-1 in a little-endian file, so it is shown the same JSON with
/// escapes, and the exact text goes into a block of our own.
ImageJInfo encodeImageJInfo(const std::string& provenance);

/// Empty if there is no such text, or another program wrote it.
std::string readProvenance(const TiffDirectory& directory);

}  // namespace limpid
