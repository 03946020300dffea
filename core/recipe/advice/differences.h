#pragma once

#include <span>
#include <string>

#include "core/recipe/recipe.h"

namespace limpid {

/// "; sample index 1.33; psf beads.tif": what `recipe` does not share with all of `others`, besides
/// its iterations and regularisers. Empty if nothing.
std::string describeDifferences(const Recipe& recipe, std::span<const Recipe> others);

}  // namespace limpid
