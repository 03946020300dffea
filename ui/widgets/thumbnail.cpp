#include "ui/widgets/thumbnail.h"

#include <algorithm>

namespace limpid::ui {

QImage toQImage(const RgbImage& image) {
  return QImage(image.pixels.front().data(), image.width, image.height, image.width * sizeof(Rgb),
                QImage::Format_RGB888)
      .convertToFormat(QImage::Format_RGB32);
}

QPixmap thumbnail(const Look& look, const Box& box, int normal, std::int64_t position,
                  Vector3 voxelSize, QSize room, double devicePixelRatio) {
  const auto length = [&](int axis) { return box.extent[axis] * voxelSize[axis]; };
  const QSize size = QSizeF(length(acrossAxis(normal)), length(downAxis(normal)))
                         .scaled(room * devicePixelRatio, Qt::KeepAspectRatio)
                         .toSize()
                         .expandedTo({1, 1});
  SliceGrid grid{normal, sliceOf(box, normal, position)};
  for (const auto& [axis, pixels] :
       {std::pair(acrossAxis(normal), size.width()), std::pair(downAxis(normal), size.height())}) {
    grid.stride[axis] = std::max<std::int64_t>(box.extent[axis] / pixels, 1);
  }
  QPixmap pixmap = QPixmap::fromImage(toQImage(paintSlice(look, grid)).scaled(size));
  pixmap.setDevicePixelRatio(devicePixelRatio);
  return pixmap;
}

}  // namespace limpid::ui
