#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "core/image/stack.h"
#include "core/io/input_file.h"
#include "core/io/tiff_handle.h"

namespace limpid {

/// What all pages of a stack have in common.
struct PageFormat {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t samples = 1;
  std::int64_t bits = 0;  ///< As stored; packed samples have fewer than their type.
  SampleType type = SampleType::UInt8;
  bool interleaved = false;  ///< The samples of a pixel lie together.

  std::int64_t bytes() const { return width * height * samples * sampleBytes(type); }
  bool operator==(const PageFormat&) const = default;
};

struct TiffPage {
  std::uint64_t directory = 0;

  /// Where the page starts, if it lies in the file as one plain array.
  std::optional<std::uint64_t> array;
};

/// Reads the pixels of a TIFF file, for one thread. Throws BadFile.
class TiffDecoder {
 public:
  explicit TiffDecoder(const std::filesystem::path& path) : file_(path), tiff_(file_) {}

  const InputFile& file() const { return file_; }

  PageFormat formatOf(std::uint64_t directory);

  /// Checks that the page has this format, and that all its strips or tiles are in the file.
  TiffPage locate(std::uint64_t directory, const PageFormat& format);

  /// Fills `pixels` with one sample of the x and y range of `box`.
  void read(const TiffPage& page, const PageFormat& format, std::int64_t sample, const Box& box,
            std::span<std::byte> pixels);

 private:
  void select(std::uint64_t directory, const PageFormat& format);

  InputFile file_;
  TiffHandle tiff_;
};

}  // namespace limpid
