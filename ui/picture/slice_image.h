#pragma once

#include <vector>

#include "core/picture/planes.h"
#include "core/picture/tone.h"
#include "ui/picture/patch.h"

namespace limpid::ui {

/// One channel, and its colours.
struct Layer {
  Picture picture;
  Frame frame;
  Tone tone;

  bool operator==(const Layer&) const = default;
};

/// What a pane shows. Colours of layers add up; where a cover has voxels, it hides the base.
struct Look {
  std::vector<Layer> base;
  std::vector<Layer> cover;

  bool operator==(const Look&) const = default;
};

/// The voxels of a slice that become pixels: every `stride`th of `box`, which is one voxel thick.
struct SliceGrid {
  int normal = 2;
  Box box;
  Index3 stride{1, 1, 1};

  /// How many of the voxels along `axis` lie before `position`.
  int countBefore(int axis, std::int64_t position) const;
  int count(int axis) const { return countBefore(axis, box.end()[axis]); }
  bool operator==(const SliceGrid&) const = default;
};

RgbImage paintSlice(const Look& look, const SliceGrid& grid);

/// Replaces the first `columns` of `image` with those of `left`, which has the same size.
void wipe(RgbImage& image, const RgbImage& left, int columns);

}  // namespace limpid::ui
