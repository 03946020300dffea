#pragma once

#include "core/job/recipe_field.h"

namespace limpid {

/// The list of terms, with a flag for each of regulariserKinds() and one for total variation.
RecipeField regulariserField();

}  // namespace limpid
