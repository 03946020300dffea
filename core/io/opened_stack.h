#pragma once

#include "core/io/contents.h"
#include "core/io/reading.h"
#include "core/io/value_scale.h"

namespace limpid {

/// What openStack() returns, whatever the format.
class OpenedStack : public Source {
 public:
  virtual const Contents& contents() const = 0;

  /// What it was opened with.
  std::filesystem::path path;
  Reading reading;
};

/// Turns the 16-bit samples in the front half of `pixels` into floats that fill it.
void widenSamples(std::span<std::byte> pixels, bool half, ValueScale scale);

}  // namespace limpid
