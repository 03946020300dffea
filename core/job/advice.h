#pragma once

// What the user should know before trusting a result.

#include <vector>

#include "core/image/stack.h"
#include "core/job/recipe.h"
#include "core/solve/levels.h"

namespace limpid {

/// About one frame: its background, saturation and bad voxels.
std::vector<Note> describeLevels(const Levels& levels, const Recipe& recipe, std::int64_t channel,
                                 Index3 extent);

/// Names the axes on which the voxels are too coarse for this prepared PSF.
std::vector<Note> describeSampling(const Volume& kernel);

/// About running `recipe` on `stack`, whatever its voxels are.
std::vector<Note> describeRecipe(const Recipe& recipe, const StackInfo& stack);

}  // namespace limpid
