#pragma once

// Parts of frames that are too large to read whole. All of it is for worker threads.

#include <memory>

#include "core/job/frame_input.h"

namespace limpid::ui {

/// Every `stride`th voxel of `box`. Only the chunks that hold one are read.
Volume readEvery(const Source& source, Frame frame, const Box& box, Index3 stride,
                 const std::stop_token& stop);

/// Where `box` reaches outside the frame, the frame repeats.
Volume readRepeating(const Source& source, Frame frame, const Box& box,
                     const std::stop_token& stop);

/// From full-resolution blocks all over the frame. `meter` must measure nothing else of the stack.
Levels estimateLevels(LevelMeter& meter, const std::shared_ptr<const Source>& source, Frame frame,
                      const Recipe& recipe, const std::stop_token& stop);

/// Adds what the sample missed and `part` has, where the solver must know of it.
Levels withWhatIsIn(const Volume& part, Levels levels, const std::stop_token& stop);

}  // namespace limpid::ui
