#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/io/pending_file.h"

namespace limpid {

using Rgb = std::array<std::uint8_t, 3>;

/// Rows run from the top.
struct RgbImage {
  int width = 0;
  int height = 0;
  std::vector<Rgb> pixels;

  Rgb& at(std::ptrdiff_t x, std::ptrdiff_t y) { return pixels[y * width + x]; }
  const Rgb& at(std::ptrdiff_t x, std::ptrdiff_t y) const { return pixels[y * width + x]; }
};

std::string pngOf(const RgbImage& image);

/// Throws UsageError unless the name ends in .png or .tif.
void requirePictureName(const std::filesystem::path& path);

/// In the format that the name asks for. The file is whole or absent.
void writePicture(const RgbImage& image, const std::filesystem::path& path, IfExists ifExists);

}  // namespace limpid
