#include "core/job/recipe.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/job/recipe_field.h"

namespace limpid {

void validate(const Recipe& recipe) {
  for (const RecipeField& field : recipeFields()) {
    field.validate(recipe);
  }
}

std::optional<double> backgroundFor(const Recipe& recipe, std::int64_t channel) {
  if (recipe.backgrounds.empty()) {
    return std::nullopt;
  }
  if (recipe.backgrounds.size() > 1 && channel >= std::ssize(recipe.backgrounds)) {
    throw UsageError(fmt::format("No background is given for channel {}.", channel + 1));
  }
  return recipe.backgrounds[recipe.backgrounds.size() == 1 ? 0 : channel];
}

Box regionFor(const Recipe& recipe, Index3 frameExtent) {
  const Box whole = wholeBox(frameExtent);
  if (recipe.region && !whole.contains(*recipe.region)) {
    throw UsageError(fmt::format("The region {} reaches outside the stack, which is {} (X,Y,Z).",
                                 formatBox(*recipe.region), formatBox(whole)));
  }
  return recipe.region.value_or(whole);
}

VoxelSize voxelSizeFor(const Recipe& recipe, const VoxelSize& stated) {
  VoxelSize size;
  for (const int axis : kAxes) {
    size[axis] = recipe.voxelSize[axis] ? recipe.voxelSize[axis] : stated[axis];
  }
  return size;
}

}  // namespace limpid
