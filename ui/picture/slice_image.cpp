#include "ui/picture/slice_image.h"

#include <algorithm>

namespace limpid::ui {
namespace {

/// A backdrop shows beside `sharper`, which may be itself.
template <class Change>
void forEachReducedPixel(const Patch& patch, const Patch& sharper, const SliceGrid& grid,
                         RgbImage& image, const Change& change) {
  const int across = acrossAxis(grid.normal);
  const int down = downAxis(grid.normal);
  const Box box = patch.box();
  const Box hidden = &sharper == &patch ? Box() : sharper.box();
  const Index3 extent = patch.voxels->extent();
  const Index3 strides{1, extent.x, extent.x * extent.y};
  const auto offset = [&](int axis, int index) {
    const std::int64_t at = grid.box.origin[axis] + index * grid.stride[axis] - box.origin[axis];
    return std::min(at / patch.step[axis], extent[axis] - 1) * strides[axis];
  };
  const auto within = [&](const Box& part, int axis) {
    return std::pair(grid.countBefore(axis, part.origin[axis]),
                     grid.countBefore(axis, part.end()[axis]));
  };
  const auto [firstColumn, endColumn] = within(box, across);
  const auto [firstRow, endRow] = within(box, down);
  const auto hiddenColumns = within(hidden, across);
  const auto hiddenRows = within(hidden, down);
  std::vector<std::int64_t> columns(image.width);
  for (int column = firstColumn; column < endColumn; ++column) {
    columns[column] = offset(across, column);
  }
  patch.voxels->visit([&](auto voxels) {
    for (int row = firstRow; row < endRow; ++row) {
      const auto* line = &voxels[offset(grid.normal, 0) + offset(down, row)];
      const bool clear = row < hiddenRows.first || row >= hiddenRows.second;
      for (int column = firstColumn; column < endColumn; ++column) {
        if (clear || column < hiddenColumns.first || column >= hiddenColumns.second) {
          change(image.pixels[std::ptrdiff_t{row} * image.width + column], line[columns[column]]);
        }
      }
    }
  });
}

/// Calls `change(pixel, value)` for each pixel that `layer` has a voxel for.
template <class Change>
void forEachPixel(const Layer& layer, const SliceGrid& grid, RgbImage& image,
                  const Change& change) {
  const Patch* patch =
      findSlice(layer.picture, layer.frame, grid.normal, grid.box.origin[grid.normal]);
  if (patch == nullptr) {
    return;
  }
  const Patch* first = patch->isBackdrop ? patch : findPatch(layer.picture, layer.frame);
  if (first->isBackdrop) {
    forEachReducedPixel(*first, *patch, grid, image, change);
    if (patch != first) {
      forEachReducedPixel(*patch, *patch, grid, image, change);
    }
    return;
  }
  const int across = acrossAxis(grid.normal);
  const int down = downAxis(grid.normal);
  const Box box = patch->box();
  const int firstColumn = grid.countBefore(across, box.origin[across]);
  const int endColumn = grid.countBefore(across, box.end()[across]);
  const int endRow = grid.countBefore(down, box.end()[down]);
  Index3 step;
  step[across] = grid.stride[across];
  patch->voxels->visit([&](auto voxels) {
    for (int row = grid.countBefore(down, box.origin[down]); row < endRow; ++row) {
      Index3 at = grid.box.origin;
      at[down] += row * grid.stride[down];
      at[across] += firstColumn * grid.stride[across];
      Rgb* pixels = image.pixels.data() + std::ptrdiff_t{row} * image.width;
      for (int column = firstColumn; column < endColumn; ++column, at = at + step) {
        if (patch->hasPlane(at.z)) {
          change(pixels[column], voxels[linearIndex(at - box.origin, box.extent)]);
        }
      }
    }
  });
}

void addLayers(const std::vector<Layer>& layers, const SliceGrid& grid, RgbImage& image) {
  for (const Layer& layer : layers) {
    const ToneTable table(layer.tone);
    forEachPixel(layer, grid, image,
                 [&](Rgb& pixel, double value) { addLight(pixel, table(value)); });
  }
}

}  // namespace

int SliceGrid::countBefore(int axis, std::int64_t position) const {
  const std::int64_t length =
      std::clamp<std::int64_t>(position - box.origin[axis], 0, box.extent[axis]);
  return static_cast<int>((length + stride[axis] - 1) / stride[axis]);
}

RgbImage paintSlice(const Look& look, const SliceGrid& grid) {
  RgbImage image{grid.count(acrossAxis(grid.normal)), grid.count(downAxis(grid.normal))};
  image.pixels.resize(std::ptrdiff_t{image.width} * image.height);
  addLayers(look.base, grid, image);
  for (const Layer& layer : look.cover) {
    forEachPixel(layer, grid, image, [](Rgb& pixel, auto) { pixel = {}; });
  }
  addLayers(look.cover, grid, image);
  return image;
}

void wipe(RgbImage& image, const RgbImage& left, int columns) {
  for (std::ptrdiff_t row = 0; row < image.height; ++row) {
    std::copy_n(left.pixels.begin() + row * image.width, columns,
                image.pixels.begin() + row * image.width);
  }
}

}  // namespace limpid::ui
