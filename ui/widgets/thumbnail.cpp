#include "ui/widgets/thumbnail.h"

#include <algorithm>

namespace limpid::ui {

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
  const SliceImage slice = paintSlice(look, grid);
  const QImage image(slice.pixels.front().data(), slice.width, slice.height,
                     slice.width * sizeof(Rgb), QImage::Format_RGB888);
  QPixmap pixmap = QPixmap::fromImage(image.convertToFormat(QImage::Format_RGB32).scaled(size));
  pixmap.setDevicePixelRatio(devicePixelRatio);
  return pixmap;
}

}  // namespace limpid::ui
