#pragma once

// Formats that we recognise and do not read. Each function throws BadFile, naming the format.

#include <filesystem>

#include "core/io/tiff_directory.h"

namespace limpid {

void refuseKnownExtension(const std::filesystem::path& path);

/// For a file that has lost its extension.
void refuseKnownSignature(InputFile& file);

/// Makers' variants of TIFF whose pages are not simply Z planes.
void refuseMakersTiff(const TiffDirectory& first);

}  // namespace limpid
