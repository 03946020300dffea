#pragma once

// What the panes and plots show of a session.

#include "ui/model/session.h"
#include "ui/picture/slice_image.h"

namespace limpid::ui {

struct Caption {
  QString text;
  bool doubtful = false;  ///< The picture is not what the present parameters give.

  bool operator==(const Caption&) const = default;
};

struct Scene {
  Look look;
  Caption caption;

  bool operator==(const Scene&) const = default;
};

/// The frames on show as they appear in `picture`.
std::vector<Layer> layersOf(const Session& session, const Picture& picture, Side side);

/// What the slice panes draw from: the pictures themselves, or their projections.
struct SlicedPictures {
  const Picture& raw;
  const Picture& result;
  const Picture& pin;
};
SlicedPictures slicedPictures(const Session& session);

/// What a pane with that normal shows of the chosen channel at a voxel.
std::optional<double> shownValueAt(const Session& session, const Picture& picture, int normal,
                                   Index3 at);

/// Of the stack on show, unless that is a placeholder.
VoxelSize trustedVoxelSize(const Session& session);

/// What the view mode asks for; in a comparison, its right side.
Scene mainScene(const Session& session);

/// The left side of a comparison: the raw data or a pinned candidate.
Scene referenceScene(const Session& session);

using limpid::drawnVoxelSize;
Vector3 drawnVoxelSize(const Session& session);

/// A PSF has the solver's voxels, which a later step may change.
Vector3 drawnPsfVoxelSize(const Session& session);

/// "µm", or "px" if the voxel size is not known.
QString lengthUnit(const Session& session);

}  // namespace limpid::ui
