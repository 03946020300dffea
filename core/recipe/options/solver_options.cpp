#include <algorithm>

#include "core/recipe/options/entries.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/table.h"

namespace limpid {
namespace {

/// A side that is left out stays as the file states it.
Spelling<VoxelSize> asVoxelSize() {
  using parameters::kVoxelSize;
  const auto sidesOf = [](const auto& items, const auto& read) {
    return VoxelSize{read(items[0]), read(items[1]), read(items[2])};
  };
  const Spelling<std::optional<double>> side = orNone(asNumber(kVoxelSize), "");
  return {kVoxelSize,
          "X,Y,Z",
          [](const VoxelSize& size) {
            return Json(
                mapped(kAxes, [&](int axis) { return size[axis] ? Json(*size[axis]) : Json(); }));
          },
          [=](const JsonField& field) {
            return sidesOf(
                field.items(3, "[X, Y, Z], each a number or null"), [](const JsonField& item) {
                  return item.value.is_null() ? std::nullopt : std::optional(item.number());
                });
          },
          [=](const VoxelSize& size) {
            return size == VoxelSize() ? ""
                                       : side.toText(size.x) + ',' + side.toText(size.y) + ',' +
                                             side.toText(size.z);
          },
          [=](const GivenFlag& flag) {
            const FlagValue value{flag, "X,Y,Z in micrometres, such as 0.1,0.1,0.3"};
            return sidesOf(value.split(flag.text, ',', 3), [&](std::string_view text) {
              return text.empty() ? std::nullopt : std::optional(value.number(text));
            });
          },
          [=](const VoxelSize& size) {
            std::ranges::for_each(kAxes, [&](int axis) { side.check(size[axis]); });
          }};
}

/// Where Auto will not run, a recipe names the acceleration that is then used.
RecipeOption accelerationOption() {
  using parameters::kAcceleration;
  RecipeOption option = entry(
      orNone(asChoice(kAcceleration)), [](auto& r) -> auto& { return r.solver.acceleration; },
      Shown::InRecipes);
  option.toJson = [asGiven = option.toJson](const Recipe& recipe) {
    const bool isOpen = recipe.method == MethodKind::Deconvolve && !recipe.iterations;
    return isOpen || recipe.solver.acceleration
               ? asGiven(recipe)
               : Json(kAcceleration.nameOf(Acceleration::Momentum));
  };
  return option;
}

}  // namespace

RecipeOptions solverOptions() {
  using namespace parameters;
  return {entry(asChoice(kMethod), [](auto& r) -> auto& { return r.method; }),
          entry(asChoice(kBackProjector), [](auto& r) -> auto& { return r.solver.backProjector; }),
          entry(
              orNone(asWholeNumber(kIterations)), [](auto& r) -> auto& { return r.iterations; },
              Shown::Always),
          regulariserOption(),
          entry(orNone(asNumber(kLift, "SHARE")), [](auto& r) -> auto& { return r.solver.lift; }),
          accelerationOption(),
          entry(
              asChoice(kBoundary), [](auto& r) -> auto& { return r.solver.boundary; },
              Shown::InRecipes),
          entry(asNumber(kDenoiseStep, "SHARE"), [](auto& r) -> auto& { return r.denoiseStep; }),
          entry(
              asVoxelSize(), [](auto& r) -> auto& { return r.voxelSize; }, Shown::InRecipes),
          entry(orNone(asBox(kRegion), "all"), [](auto& r) -> auto& { return r.region; }),
          entryByChannel(
              asNumber(kBackground, "COUNTS"), [](auto& r) -> auto& { return r.backgrounds; },
              Shown::InRecipes),
          entryByChannel(
              asNumber(kNoiseFloor, "COUNTS"), [](auto& r) -> auto& { return r.noiseFloors; },
              Shown::InRecipes),
          entryByChannel(asNumber(kGain, "COUNTS"), [](auto& r) -> auto& { return r.gains; }),
          entry(asSwitch(kFollowOffset), [](auto& r) -> auto& { return r.camera.followOffset; }),
          entry(asSwitch(kSkipFill), [](auto& r) -> auto& { return r.camera.skipFill; }),
          entry(asSwitch(kSkipSaturated), [](auto& r) -> auto& { return r.camera.skipSaturated; }),
          entry(asSwitch(kSkipHotPixels), [](auto& r) -> auto& { return r.camera.skipHotPixels; }),
          entry(asSwitch(kDeflicker), [](auto& r) -> auto& { return r.camera.deflicker; }),
          entry(asSwitch(kScaleToWholePsf), [](auto& r) -> auto& { return r.scaleToWholePsf; })};
}

}  // namespace limpid
