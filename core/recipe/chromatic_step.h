#pragma once

#include "core/psf/chromatic/chromatic.h"
#include "core/recipe/recipe.h"
#include "core/steps/kinds/chromatic.h"

namespace limpid {

step::Chromatic correctionOf(const ChromaticMeasurement& measurement);

/// Null if it has none.
const step::Chromatic* chromaticIn(const Recipe& recipe);
step::Chromatic* chromaticIn(Recipe& recipe);

/// In place of the one that it has.
void setChromatic(Recipe& recipe, const step::Chromatic& correction);

}  // namespace limpid
