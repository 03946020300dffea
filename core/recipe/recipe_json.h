#pragma once

// The JSON form of a recipe, which docs/reference/recipes.md describes.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/camera/levels.h"
#include "core/recipe/recipe.h"

namespace limpid {

/// What a result records beside its recipe.
struct RunRecord {
  std::string device;
  std::vector<std::optional<Levels>> frames;  ///< Without levels where a channel is left alone.
  std::vector<Note> notes;
  std::map<std::string, std::string> findings;  ///< More keys, each with its value as JSON.
};

/// With absolute paths, so it is for private files only. publishRecord() makes it fit for others.
std::string recipeToJson(const Recipe& recipe);

/// A recipe with one more key, so that a result serves as a recipe. It is published for `holder`.
std::string provenanceToJson(const Recipe& recipe, const RunRecord& run,
                             const std::filesystem::path& holder = {});

/// Its files are looked for from `holder`, the file that has the text. Throws UsageError, naming
/// the key or the line, for anything unknown, repeated or out of range.
Recipe recipeFromJson(std::string_view text, const std::filesystem::path& holder = {});

}  // namespace limpid
