#pragma once

#include <optional>

#include "core/io/picture_file.h"

namespace limpid {

/// In the lower right corner, with its length above it. Without `micrometres` it takes a round one.
/// Throws UsageError if it does not fit.
void drawScaleBar(RgbImage& image, double pixelsPerMicrometre, std::optional<double> micrometres);

}  // namespace limpid
