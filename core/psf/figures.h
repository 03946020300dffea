#pragma once

// What can be read off a PSF, for the user to judge it by.

#include <optional>
#include <string>

#include "core/image/volume.h"

namespace limpid {

/// Two voxels across the width at half height record nearly all that the optics pass.
inline constexpr double kVoxelsInWidth = 2;

/// Empty on an axis where the light does not fall that far.
using Widths = Triple<std::optional<double>>;

/// The full width at half the height of `peak` on each axis through it, in voxels.
Widths widthsAt(const Volume& light, Index3 peak);

struct PsfFigures {
  Widths voxels;
  Widths nanometres;  ///< Also empty where the voxel size is not stated.
};

PsfFigures measureFigures(const Volume& kernel);

/// Whether the voxels along `axis` are fine enough; empty if that cannot be told.
std::optional<bool> isFinelySampled(const PsfFigures& figures, int axis);

/// "230 x 230 x 610 nm", or in voxels if their size is not stated.
std::string formatWidths(const PsfFigures& figures);

/// A sentence on whether the voxels are fine enough. Empty if no axis has a width.
std::string judgeSampling(const PsfFigures& figures);

/// The magnitude of the optical transfer function, with 1 at frequency zero, which is at index
/// n / 2. Each axis of `extent` spans the frequencies that the voxels can record; one of length 1
/// gives the section through zero.
Volume transferMagnitude(const Volume& kernel, Index3 extent);

}  // namespace limpid
