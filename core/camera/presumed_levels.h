#pragma once

// Reading a very large frame only to measure it would take as long as solving it. Where a sample
// shows no fill, saturation or missing voxels, tiles are solved as if the frame had none. Each tile
// is examined as it is read, and only one that shows some has the whole frame surveyed. The others
// hold nothing that the survey could change.

#include "core/camera/levels.h"

namespace limpid {

/// Whether it may hold fill, saturation or voxels that are not finite.
bool needsSurvey(const Volume& tile, const std::stop_token& stop);

/// For the tiles that needed it. All tiles keep the same detector, scale and hot pixels.
Levels withSurvey(Levels presumed, const Levels& surveyed);

/// For the others: as they were before any survey.
Levels asPresumed(Levels levels);

}  // namespace limpid
