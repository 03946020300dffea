#pragma once

#include <stop_token>

#include "core/image/stack.h"

namespace limpid {

/// The brightest voxels along each axis: by normal, float volumes that are one voxel thick. Where
/// nothing was measured they hold minus infinity.
using Projections = Triple<Volume>;

Projections projectionsOf(const Volume& volume, const std::stop_token& stop = {});

/// Of `box`, which is read a few planes at a time.
Projections projectionsOf(const Source& source, Frame frame, const Box& box,
                          const std::stop_token& stop = {});

}  // namespace limpid
