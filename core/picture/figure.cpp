#include "core/picture/figure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/picture/planes.h"
#include "core/picture/projection.h"
#include "core/picture/scale_bar.h"

namespace limpid {
namespace {

constexpr Rgb kPaper{255, 255, 255};

/// The one that has the scale bar comes first.
std::vector<int> normalsOf(FigureView view) {
  return view == FigureView::Orthogonal ? std::vector{2, 1, 0}
                                        : std::vector{static_cast<int>(view)};
}

Box regionOf(const StackInfo& stack, const FigureSettings& settings) {
  constexpr std::int64_t kMostInPlane = 1 << 28;
  const Box whole = wholeBox(stack.extent);
  const Box box = settings.region.value_or(whole);
  if (!whole.contains(box) || !box.contains(settings.at)) {
    throw UsageError(
        fmt::format("The position {},{},{} and the region {} must lie within each other and the "
                    "stack, which is {} (X,Y,Z).",
                    settings.at.x, settings.at.y, settings.at.z, formatBox(box), formatBox(whole)));
  }
  requireTimePoint(stack, settings.time);
  for (const int normal : normalsOf(settings.view)) {
    if (voxelCount(box.extent) / box.extent[normal] > kMostInPlane) {
      throw UsageError("A slice has more than 268 million voxels. Choose a region of it.");
    }
  }
  return box;
}

/// By normal. Those that the view lacks may be empty.
Triple<Volume> readViews(const Source& source, std::int64_t channel, const FigureSettings& settings,
                         const std::stop_token& stop) {
  const Box box = regionOf(source.info(), settings);
  requireChannel(source.info(), channel);
  const Frame frame{settings.time, channel};
  if (settings.projects) {
    return projectionsOf(source, frame, box, stop);
  }
  Triple<Volume> slices;
  for (const int normal : normalsOf(settings.view)) {
    slices[normal] =
        toFloat(readVolume(source, frame, sliceOf(box, normal, settings.at[normal]), stop));
  }
  return slices;
}

void addColours(const Volume& plane, int normal, const Tone& tone, RgbImage& image) {
  const ToneTable table(tone);
  image.width = static_cast<int>(plane.extent()[acrossAxis(normal)]);
  image.height = static_cast<int>(plane.extent()[downAxis(normal)]);
  image.pixels.resize(plane.voxels().size());
  const float* voxel = plane.voxels().data();
  forEachIndex(plane.extent(), [&](Index3 at) {
    addLight(image.at(at[acrossAxis(normal)], at[downAxis(normal)]), table(*voxel++));
  });
}

/// The voxels that a pixel covers, each with its share of the pixel.
using Overlaps = std::vector<std::pair<int, double>>;

std::vector<Overlaps> overlapsOf(int voxels, int pixels) {
  const double reach = 1.0 * voxels / pixels;
  return tabulated(pixels, [&](std::int64_t pixel) {
    const double from = reach * pixel;
    Overlaps overlaps;
    for (auto voxel = static_cast<int>(from); voxel < std::min<double>(from + reach, voxels);
         ++voxel) {
      overlaps.emplace_back(
          voxel, (std::min(voxel + 1.0, from + reach) - std::max<double>(voxel, from)) / reach);
    }
    return overlaps;
  });
}

RgbImage resized(const RgbImage& from, int width, int height) {
  const std::vector<Overlaps> columns = overlapsOf(from.width, width);
  const std::vector<Overlaps> rows = overlapsOf(from.height, height);
  RgbImage image{width, height, std::vector<Rgb>(std::size_t{1} * width * height)};
  parallelFor(height, [&](std::int64_t y) {
    for (int x = 0; x < width; ++x) {
      std::array<double, 3> mean{};
      for (const auto& [row, tall] : rows[y]) {
        for (const auto& [column, wide] : columns[x]) {
          for (const int part : {0, 1, 2}) {
            mean[part] += tall * wide * from.at(column, row)[part];
          }
        }
      }
      std::ranges::transform(mean, image.at(x, y).begin(),
                             [](double part) { return std::lround(part); });
    }
  });
  return image;
}

/// Where the views of one side lie, in pixels.
struct FigureLayout {
  int gap = 0;
  int sideWidth = 0;
  int height = 0;
  Triple<int> lengths;
};

FigureLayout layOutFigure(const StackInfo& stack, const FigureSettings& settings, int sides) {
  if (settings.width < kNarrowestFigure || settings.width > kLongestFigureSide) {
    throw UsageError(
        fmt::format("The width must be {} to {} pixels.", kNarrowestFigure, kLongestFigureSide));
  }
  const Index3 extent = regionOf(stack, settings).extent;
  const Vector3 voxel = drawnVoxelSize(settings.voxelSize);
  const auto length = [&](int axis) { return extent[axis] * voxel[axis]; };
  const bool orthogonal = settings.view == FigureView::Orthogonal;
  const int normal = normalsOf(settings.view).front();

  FigureLayout layout{.gap = std::max(settings.width / 200, 2)};
  layout.sideWidth = (settings.width - 2 * layout.gap * (sides - 1)) / sides;
  const double scale = orthogonal ? (layout.sideWidth - layout.gap) / (length(0) + length(2))
                                  : layout.sideWidth / length(acrossAxis(normal));
  const double height = scale * (length(downAxis(normal)) + (orthogonal ? length(2) : 0));
  if (height > kLongestFigureSide) {
    throw UsageError(fmt::format(
        "The picture would be {:.0f} pixels high, and {} is the most. Choose a smaller width.",
        height, kLongestFigureSide));
  }
  for (const int axis : kAxes) {
    layout.lengths[axis] =
        std::lround(std::clamp<double>(scale * length(axis), 1, kLongestFigureSide));
  }
  if (orthogonal) {
    layout.lengths.x = std::max(layout.sideWidth - layout.gap - layout.lengths.z, 1);
    layout.lengths.z = layout.sideWidth - layout.gap - layout.lengths.x;
  }
  layout.height =
      layout.lengths[downAxis(normal)] + (orthogonal ? layout.gap + layout.lengths.z : 0);
  return layout;
}

std::optional<double> sideUnderScaleBar(const FigureSettings& settings) {
  return settings.voxelSize.x ? settings.voxelSize[acrossAxis(normalsOf(settings.view).front())]
                              : std::nullopt;
}

void addScaleBar(RgbImage& view, const StackInfo& stack, const FigureSettings& settings) {
  if (const std::optional<double> side = sideUnderScaleBar(settings);
      side && settings.scaleBar != 0) {
    const int across = acrossAxis(normalsOf(settings.view).front());
    drawScaleBar(view, view.width / (regionOf(stack, settings).extent[across] * *side),
                 settings.scaleBar);
  }
}

void pastePicture(const RgbImage& part, RgbImage& whole, int left, int top) {
  for (int y = 0; y < part.height; ++y) {
    std::copy_n(&part.at(0, y), part.width, &whole.at(left, top + y));
  }
}

}  // namespace

RgbImage drawFigure(std::span<const FigureSide> sides, const FigureSettings& settings,
                    const std::stop_token& stop) {
  const StackInfo& stack = sides.back().source->info();
  const auto [gap, sideWidth, height, lengths] = layOutFigure(stack, settings, std::ssize(sides));
  const std::vector<int> normals = normalsOf(settings.view);
  RgbImage figure{settings.width, height,
                  std::vector(std::size_t{1} * settings.width * height, kPaper)};
  for (int index = 0; const FigureSide& side : sides) {
    if (side.channels.empty()) {
      throw UsageError("No channel is chosen.");
    }
    Triple<RgbImage> colours;
    for (const auto& [channel, tone] : side.channels) {
      const Triple<Volume> planes = readViews(*side.source, channel, settings, stop);
      for (const int normal : normals) {
        addColours(planes[normal], normal, tone, colours[normal]);
      }
    }
    const int left =
        index++ * (settings.width - sideWidth) / std::max<int>(std::ssize(sides) - 1, 1);
    for (const int normal : normals) {
      RgbImage view =
          resized(colours[normal], lengths[acrossAxis(normal)], lengths[downAxis(normal)]);
      const bool isFirst = normal == normals.front();
      if (isFirst) {
        addScaleBar(view, stack, settings);
      }
      pastePicture(view, figure, left + (!isFirst && normal == 0 ? lengths.x + gap : 0),
                   !isFirst && normal == 1 ? lengths.y + gap : 0);
    }
  }
  return figure;
}

Limits limitsForFigure(const Source& source, std::int64_t channel, const FigureSettings& settings,
                       const std::stop_token& stop) {
  const Triple<Volume> planes = readViews(source, channel, settings, stop);
  const std::vector<Limits> each = mapped(normalsOf(settings.view), [&](int normal) {
    return measureHistogram(planes[normal]).usable;
  });
  return {std::ranges::min(each, {}, &Limits::low).low,
          std::ranges::max(each, {}, &Limits::high).high};
}

std::vector<Note> notesOnFigure(const FigureSettings& settings) {
  const auto warning = [](const char* text) {
    return Note{Note::Topic::VoxelSize, text, true, "voxel-size"};
  };
  std::vector<Note> notes;
  if (settings.scaleBar != 0 && !sideUnderScaleBar(settings)) {
    notes.push_back(warning("The voxel size is not stated, so the picture has no scale bar."));
  }
  if (settings.view != FigureView::Xy && !(settings.voxelSize.x && settings.voxelSize.z)) {
    notes.push_back(warning("The voxel size is not fully stated, so Z is not drawn to scale."));
  }
  return notes;
}

}  // namespace limpid
