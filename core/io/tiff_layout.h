#pragma once

// TIFF knows only pages. Each family of programs has its own way to say what they mean.

#include <optional>
#include <string>
#include <vector>

#include "core/image/stack.h"
#include "core/io/tiff_decoder.h"
#include "core/io/tiff_directory.h"

namespace limpid {

inline constexpr std::int64_t kUsualMostChannels = 4;

struct TiffHeader {
  const TiffDirectory& first;
  std::string description;
  TiffChain chain;
  PageFormat format;
};

struct PlaneAxis {
  char name = 'Z';  ///< 'Z', 'C' or 'T'.
  std::int64_t length = 1;
};

struct TiffLayout {
  /// Fastest first. They count the samples of a page, then the pages. A name may occur twice.
  std::vector<PlaneAxis> axes;

  /// One for each page, or a single one behind which all pages lie back to back.
  std::vector<std::uint64_t> directories;

  /// Calibration, provenance and notes; the shape follows from the axes.
  StackInfo info;

  void note(std::string text) { info.notes.push_back({.text = std::move(text)}); }
  void warn(std::string text) { info.notes.push_back({.text = std::move(text), .warning = true}); }
};

/// Each is empty unless the file is of its kind.
std::optional<TiffLayout> omeLayout(const TiffHeader& header);
std::optional<TiffLayout> imageJLayout(const TiffHeader& header);
std::optional<TiffLayout> numPyLayout(const TiffHeader& header);

/// Samples are channels and pages are Z planes.
TiffLayout plainLayout(const TiffHeader& header);

/// Throws BadFile if it is past the limit.
std::int64_t planeCount(const std::vector<PlaneAxis>& axes);

std::int64_t lengthAlong(const std::vector<PlaneAxis>& axes, char name);
std::int64_t planeIndex(const std::vector<PlaneAxis>& axes, Frame frame, std::int64_t z);

BadFile wrongPageCount(std::int64_t described, std::int64_t present);

}  // namespace limpid
