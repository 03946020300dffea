#include "core/job/recipe.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/job/parameters.h"

namespace limpid {
namespace {

void validateRegion(const Box& region) {
  constexpr std::int64_t kFarthest = 1'000'000'000;
  if (!std::ranges::all_of(kAxes, [&](int axis) {
        return region.origin[axis] >= 0 && region.origin[axis] <= kFarthest &&
               region.extent[axis] > 0 && region.extent[axis] <= kFarthest;
      })) {
    throw UsageError("region must start at 0 or later on each axis, and end after it starts.");
  }
}

}  // namespace

void validate(const Recipe& recipe) {
  parameters::kIterations.check(recipe.iterations);
  for (const std::optional<double> background : recipe.backgrounds) {
    parameters::kBackground.check(background.value_or(0));
  }
  if (recipe.solver.regularisers.size() > kMostRegularisers) {
    throw UsageError(fmt::format("At most {} regularisers can be summed.", kMostRegularisers));
  }
  for (const PNorm& term : recipe.solver.regularisers) {
    try {
      parameters::kExponent.check(term.p);
      parameters::kWeight.check(term.weight);
    } catch (const UsageError& error) {
      const auto& kind = term.p == 1 ? parameters::kTotalVariation : parameters::kPNorm;
      throw UsageError(fmt::format("{}: {}", kind.name, error.what()));
    }
  }
  for (const int axis : kAxes) {
    if (recipe.voxelSize[axis]) {
      parameters::kVoxelSize.check(*recipe.voxelSize[axis]);
    }
  }
  if (recipe.region) {
    validateRegion(*recipe.region);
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
