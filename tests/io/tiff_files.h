#pragma once

// TIFF files written by libtiff alone, and the means to check what Limpid makes of them.

#include <tiffio.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/io/stack_file.h"
#include "tests/support/files.h"

namespace limpid::test {

struct TiffSpec {
  std::int64_t width = 37;
  std::int64_t height = 21;
  std::int64_t pages = 3;
  std::int64_t samples = 1;
  SampleType type = SampleType::UInt16;
  std::int64_t packedBits = 0;
  bool planar = false;
  std::int64_t rowsPerStrip = 4;
  std::int64_t tileSide = 0;
  int compression = COMPRESSION_NONE;
  std::string mode = "w";  ///< libtiff's: "b" for big-endian, "8" for BigTIFF, "a" to append.
  std::string description;
  double resolution = 0;
  std::function<void(TIFF*)> setTags = [](TIFF*) {};
  const TiffSpec* reduced = nullptr;  ///< A copy of each page, as its sub-directory.
};

/// What writeTiff() stores; `at.z` counts the samples of a page, then the pages.
double storedValue(const TiffSpec& spec, Index3 at);

void writeTiff(const std::filesystem::path& path, const TiffSpec& spec);

/// One file, written anew for each case.
struct ScratchTiff {
  ScratchFolder folder;
  std::filesystem::path path = folder / "stack.tif";

  std::unique_ptr<Source> open(const TiffSpec& spec) const {
    writeTiff(path, spec);
    return openStack(path);
  }
};

/// Which stored plane belongs at a place in the stack.
using PlaneOrder = std::function<std::int64_t(Frame, std::int64_t z)>;

/// Whether `box`, or all, of every frame has the stored values. By default channels vary fastest.
bool holdsStoredValues(const Source& source, const TiffSpec& spec, std::optional<Box> box = {},
                       const PlaneOrder& order = {});

/// "T C Z Y X".
std::string shapeOf(const StackInfo& info);

/// The notes, one a line, after "note: " or "warning: ".
std::string notesOf(const StackInfo& info);

std::string errorOfOpening(const std::filesystem::path& path);

}  // namespace limpid::test
