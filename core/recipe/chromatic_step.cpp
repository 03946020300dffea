#include "core/recipe/chromatic_step.h"

#include <utility>

#include "core/base/mapped.h"

namespace limpid {

step::Chromatic correctionOf(const ChromaticMeasurement& measurement) {
  using enum step::Chromatic::Scan;
  const std::optional<bool> nears = measurement.stack.scan.nearsCoverslip;
  return {mapped(measurement.channels, &ChannelAlignment::offset), !nears   ? LikeTheStack
                                                                   : *nears ? ToCoverslip
                                                                            : IntoSample};
}

const step::Chromatic* chromaticIn(const Recipe& recipe) {
  for (const Steps* side : {&recipe.before, &recipe.after}) {
    for (const Step& each : *side) {
      if (const auto* found = each.as<step::Chromatic>()) {
        return found;
      }
    }
  }
  return nullptr;
}

step::Chromatic* chromaticIn(Recipe& recipe) {
  return const_cast<step::Chromatic*>(chromaticIn(std::as_const(recipe)));
}

void setChromatic(Recipe& recipe, const step::Chromatic& correction) {
  if (step::Chromatic* present = chromaticIn(recipe)) {
    *present = correction;
  } else {
    insertInOrder(recipe.after, correction);
  }
}

}  // namespace limpid
