#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/job/command_line.h"
#include "core/job/recipe_field.h"

namespace limpid {
namespace {

using namespace parameters;

RecipeField psfFilesField() {
  const std::string name(kPsf.name);
  return {.key = kPsf.name,
          .flags = {{name, std::string(kPsf.help), "FILE", Flag::Kind::Repeatable}},
          .toJson =
              [](const Recipe& recipe) {
                Json paths = Json::array();
                for (const auto& psf : recipe.psfs) {
                  paths.push_back(pathToText(std::filesystem::absolute(psf)));
                }
                return paths;
              },
          .fromJson =
              [](const JsonField& field, Recipe& recipe) {
                for (const JsonField& item : field.items()) {
                  recipe.psfs.push_back(textToPath(item.text()));
                }
              },
          .toFlags =
              [=](const Recipe& recipe) {
                GivenFlags flags;
                for (const auto& psf : recipe.psfs) {
                  flags.push_back({name, pathArgument(psf)});
                }
                return flags;
              },
          .fromFlags =
              [](const GivenFlags& flags, Recipe& recipe) {
                recipe.psfs.clear();
                for (const GivenFlag& flag : flags) {
                  recipe.psfs.push_back(textToPath(flag.text));
                }
              },
          .shown = RecipeField::Shown::InRecipes};
}

}  // namespace

RecipeFields psfFields() {
  return {psfFilesField(),
          shown(RecipeField::Shown::InRecipes,
                switchField(kPsfAsIs, [](Recipe& r) -> auto& { return r.psfAsIs; }))};
}

}  // namespace limpid
