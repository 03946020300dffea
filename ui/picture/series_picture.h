#pragma once

#include "core/image/stack.h"
#include "ui/picture/slice_image.h"

namespace limpid::ui {

/// A small picture to know a stack by: the middle plane of its first few fluorescent channels, or
/// the XZ slice of a stack that has one row. Of a very large plane, only the middle is read.
RgbImage seriesPicture(const Source& source, const std::stop_token& stop);

}  // namespace limpid::ui
