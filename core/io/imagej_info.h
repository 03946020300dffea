#pragma once

// The text of ImageJ's Image > Show Info, where Limpid keeps a result's provenance. One tag holds
// blocks of metadata and another their sizes. The first block lists the kinds of the others.

#include <array>
#include <cstdint>
#include <string>

#include "core/io/tiff_directory.h"

namespace limpid {

inline constexpr std::uint16_t kImageJBlockSizesTag = 50838;
inline constexpr std::uint16_t kImageJBlocksTag = 50839;

/// The two tags' values, in this machine's byte order.
struct ImageJInfo {
  std::array<std::uint32_t, 2> blockSizes;
  std::string blocks;
};

ImageJInfo encodeImageJInfo(const std::string& text);

/// Empty if there is no such text, or another program wrote it.
std::string readProvenance(const TiffDirectory& directory);

}  // namespace limpid
