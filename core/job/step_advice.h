#pragma once

// What the user should know of how a recipe's steps bear on its solve.

#include <vector>

#include "core/job/pipeline.h"
#include "core/solve/levels.h"

namespace limpid {

/// The notes of the pipeline, which was made for `recipe`, among them.
std::vector<Note> describeSteps(const Pipeline& pipeline, const Recipe& recipe);

/// `levels` for describeLevels(), to which the steps' own padding is no fault of the file.
Levels withoutPadding(Levels levels, const Pipeline& pipeline);

}  // namespace limpid
