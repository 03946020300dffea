#pragma once

#include <vector>

#include "ui/picture/patch.h"
#include "ui/picture/tone.h"

namespace limpid::ui {

/// The axes that run rightwards and downwards in a slice, as in Fiji's orthogonal views.
constexpr int acrossAxis(int normal) {
  return normal == 0 ? 2 : 0;
}
constexpr int downAxis(int normal) {
  return normal == 1 ? 2 : 1;
}

constexpr const char* planeName(int normal) {
  return normal == 0 ? "YZ" : normal == 1 ? "XZ" : "XY";
}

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

/// Rows run from the top.
struct SliceImage {
  int width = 0;
  int height = 0;
  std::vector<Rgb> pixels;
};

SliceImage paintSlice(const Look& look, const SliceGrid& grid);

/// Replaces the first `columns` of `image` with those of `left`, which has the same size.
void wipe(SliceImage& image, const SliceImage& left, int columns);

}  // namespace limpid::ui
