#include "core/recipe/chromatic_step.h"

#include "core/base/mapped.h"
#include "core/recipe/first_step.h"

namespace limpid {

step::Chromatic correctionOf(const ChromaticMeasurement& measurement) {
  using enum step::Chromatic::Scan;
  const std::optional<bool> nears = measurement.stack.scan.nearsCoverslip;
  return {mapped(measurement.channels, &ChannelAlignment::offset), !nears   ? LikeTheStack
                                                                   : *nears ? ToCoverslip
                                                                            : IntoSample};
}

const step::Chromatic* chromaticIn(const Recipe& recipe) {
  return firstStep<step::Chromatic>(recipe);
}

step::Chromatic* chromaticIn(Recipe& recipe) {
  return firstStep<step::Chromatic>(recipe);
}

void setChromatic(Recipe& recipe, const step::Chromatic& correction) {
  if (step::Chromatic* present = chromaticIn(recipe)) {
    *present = correction;
  } else {
    insertInOrder(recipe.after, correction);
  }
}

}  // namespace limpid
