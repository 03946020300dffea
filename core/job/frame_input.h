#pragma once

#include <memory>
#include <vector>

#include "core/image/stack.h"
#include "core/job/recipe.h"
#include "core/psf/prepare.h"
#include "core/solve/levels.h"

namespace limpid {

/// What solving any region of one frame starts from.
struct FrameInput {
  std::shared_ptr<const Volume> voxels;  ///< The whole frame.
  Levels levels;
  std::shared_ptr<const PreparedPsf> psf;
};

/// Reads and prepares the recipe's PSFs: one entry for each channel of `stack`. A single PSF file
/// with as many channels as the stack gives each channel its own.
std::vector<std::shared_ptr<const PreparedPsf>> loadPsfs(const Recipe& recipe,
                                                         const StackInfo& stack);

/// What the user should know about a frame with these levels: background, saturation, bad voxels.
std::vector<Note> describeLevels(const Levels& levels, const Recipe& recipe, Index3 extent);

/// What the user should know about running `recipe` on `stack`, whatever its voxels are.
std::vector<Note> describeRecipe(const Recipe& recipe, const StackInfo& stack);

}  // namespace limpid
