#pragma once

#include <algorithm>
#include <cstddef>

#include "core/base/inline.h"
#include "core/image/box.h"
#include "core/image/sample_type.h"

namespace limpid {

/// Samples at even distances in somebody's memory, on the host or on a GPU.
struct Strided {
  std::byte* first = nullptr;
  Index3 extent;
  Index3 strides;  ///< In bytes, and of either sign.
  SampleType type = SampleType::Float32;

  LIMPID_INLINE std::byte* address(Index3 at) const {
    return first + at.x * strides.x + at.y * strides.y + at.z * strides.z;
  }

  Strided window(const Box& box) const { return {address(box.origin), box.extent, strides, type}; }

  static Strided dense(void* first, Index3 extent, SampleType type = SampleType::Float32) {
    const std::int64_t width = sampleBytes(type);
    return {static_cast<std::byte*>(first),
            extent,
            {width, width * extent.x, width * extent.x * extent.y},
            type};
  }

  bool isDense() const {
    const Index3 wanted = dense(first, extent, type).strides;
    return std::ranges::all_of(
        kAxes, [&](int axis) { return extent[axis] == 1 || strides[axis] == wanted[axis]; });
  }
};

}  // namespace limpid
