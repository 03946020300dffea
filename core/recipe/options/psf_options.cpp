#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "core/recipe/command_line.h"
#include "core/recipe/options/entries.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/psf_parameters.h"

namespace limpid {
namespace {

using namespace parameters;

RecipeOption psfFilesOption() {
  Spelling<std::filesystem::path> file = asFile(kPsf);
  file.hint = "FILE|model";
  file.toText = pathArgument;
  RecipeOption option =
      listOptionFor<Recipe>(file, "model", [](auto& r) -> auto& { return r.psfs; });
  option.flags.front().help += " Without one, or with \"model\", it is generated.";
  option.fromFlags = [files = option.fromFlags](const GivenFlags& flags, Recipe& recipe) {
    files(flags, recipe);
    recipe.psfModel.fromBeads = recipe.psfModel.fromBeads && !recipe.psfs.empty();
  };
  option.shown = Shown::InRecipes;
  return option;
}

/// The flag of an index takes the name of a medium too, and that of the emission a dye's.
RecipeOption quantityOption(const Quantity* quantity) {
  Spelling<double> number = asNumber(*quantity, quantity->media.empty() ? "N" : "N|NAME");
  const auto named = [](const Medium& medium) {
    return fmt::format("{} ({})", medium.name, medium.index);
  };
  const std::string form =
      fmt::format("a number, or one of {}", fmt::join(mapped(quantity->media, named), ", "));
  if (!quantity->media.empty()) {
    number.fromText = [form, media = quantity->media](const GivenFlag& flag) {
      const auto medium = std::ranges::find(media, toLowerCase(flag.text), &Medium::name);
      return medium != media.end() ? medium->index : FlagValue{flag, form}.number(flag.text);
    };
  }
  RecipeOption option =
      entryByChannel(number, [=](auto& r) -> auto& { return r.psfModel.*quantity->given; });
  option.flags.front().help += quantity->media.empty() ? "" : " It is " + form + '.';
  return option;
}

Spelling<Index3> asPsfSize() {
  return {kPsfSize,
          "X,Y,Z",
          [](Index3 size) { return Json{size.x, size.y, size.z}; },
          [](const JsonField& field) {
            const std::vector<JsonField> sides = field.items(3, "[X, Y, Z]");
            return Index3{sides[0].wholeNumber(), sides[1].wholeNumber(), sides[2].wholeNumber()};
          },
          [](Index3 size) { return fmt::format("{},{},{}", size.x, size.y, size.z); },
          parseExtent,
          [](Index3 size) {
            std::ranges::for_each(kAxes, [&](int axis) { kPsfSize.check(size[axis]); });
          }};
}

}  // namespace

RecipeOptions opticsOptions() {
  RecipeOptions options = mapped(kQuantities, quantityOption);
  options.insert(options.begin(), entry(orNone(asChoice(kModel)),
                                        [](auto& r) -> auto& { return r.psfModel.modality; }));
  options.push_back(
      entry(orNone(asSwitch(kFlipZ)), [](auto& r) -> auto& { return r.psfModel.flipZ; }));
  options.push_back(
      entry(asSwitch(kFollowDepth), [](auto& r) -> auto& { return r.psfModel.followsDepth; }));
  options.push_back(
      entry(asChoice(kDiffraction), [](auto& r) -> auto& { return r.psfModel.diffraction; }));
  return options;
}

RecipeOptions psfOptions() {
  RecipeOptions options{
      psfFilesOption(),
      entry(
          asSwitch(kPsfAsIs), [](auto& r) -> auto& { return r.psfAsIs; }, Shown::InRecipes),
      entry(asSwitch(kPsfBeads), [](auto& r) -> auto& { return r.psfModel.fromBeads; }),
      entry(orNone(asNumber(kBeadDiameter, "UM")),
            [](auto& r) -> auto& { return r.psfModel.beadDiameter; }),
      entry(orNone(asPsfSize()), [](auto& r) -> auto& { return r.psfModel.size; })};
  std::ranges::move(opticsOptions(), std::back_inserter(options));
  options.push_back(entry(orNone(asSwitch(kFitPsf)), [](auto& r) -> auto& { return r.fitPsf; }));
  options.push_back(fittedPsfOption());
  options.push_back(beadFitOption());
  return options;
}

}  // namespace limpid
