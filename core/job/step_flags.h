#pragma once

// The flags that add one step or change one setting, such as --deskew 30 --rotate.

#include "core/job/recipe_field.h"

namespace limpid {

std::vector<Flag> shortStepFlags();

/// Changes the recipe's step of each kind, or adds one where it usually runs. Other flags among
/// `given` are ignored.
void applyShortStepFlags(const GivenFlags& given, Recipe& recipe);

}  // namespace limpid
