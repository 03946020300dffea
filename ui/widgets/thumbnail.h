#pragma once

#include <QPixmap>

#include "ui/picture/slice_image.h"

namespace limpid::ui {

/// A copy.
QImage toQImage(const RgbImage& image);

/// The slice of `box` at `position` along `normal`, in true proportions and as large as fits
/// `room`.
QPixmap thumbnail(const Look& look, const Box& box, int normal, std::int64_t position,
                  Vector3 voxelSize, QSize room, double devicePixelRatio);

}  // namespace limpid::ui
