#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/image/stack.h"
#include "core/picture/tone.h"

namespace limpid {

// Pictures for a paper or a talk, drawn from the stacks themselves.

/// The first three are in the order of their normals.
enum class FigureView { Yz, Xz, Xy, Orthogonal };

inline constexpr int kNarrowestFigure = 64;
inline constexpr int kLongestFigureSide = 10000;

struct FigureSettings {
  FigureView view = FigureView::Xy;
  bool projects = false;  ///< Maximum projections in place of the slices through `at`.
  Index3 at;
  std::int64_t time = 0;
  std::optional<Box> region;
  VoxelSize voxelSize;             ///< In place of what the stacks state.
  int width = 1200;                ///< Of the whole picture, in pixels.
  std::optional<double> scaleBar;  ///< Micrometres, or 0 for none. By default a round length.
};

struct FigureChannel {
  std::int64_t channel = 0;
  Tone tone;
};

inline constexpr double kShortestScaleBar = 0.001;
inline constexpr double kLongestScaleBar = 1e5;

/// One stack of a figure. Several have one geometry, and stand side by side.
struct FigureSide {
  std::shared_ptr<const Source> source;
  std::vector<FigureChannel> channels;
};

/// Voxels keep their true proportions. They are never smoothed, and are averaged where several
/// share a pixel. Throws UsageError if the settings do not suit the stack.
RgbImage drawFigure(std::span<const FigureSide> sides, const FigureSettings& settings,
                    const std::stop_token& stop = {});

/// For what the figure shows of a channel, without its few darkest and brightest voxels.
Limits limitsForFigure(const Source& source, std::int64_t channel, const FigureSettings& settings,
                       const std::stop_token& stop = {});

/// What the figure has to leave out or assume for want of a voxel size.
std::vector<Note> notesOnFigure(const FigureSettings& settings);

}  // namespace limpid
