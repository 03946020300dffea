#pragma once

// The JSON form of a recipe, which docs/recipes.md describes.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/observer.h"
#include "core/job/recipe.h"
#include "core/solve/levels.h"

namespace limpid {

/// What a result records beside its recipe.
struct RunRecord {
  std::string device;
  std::vector<Levels> frames;
  std::vector<Note> notes;
  std::map<std::string, std::string> findings;  ///< More keys, each with its value as JSON.
};

std::string recipeToJson(const Recipe& recipe);

/// A recipe with one more key, so that a result serves as a recipe.
std::string provenanceToJson(const Recipe& recipe, const RunRecord& run);

/// Throws UsageError, naming the key or the line, for anything unknown, repeated or out of range.
Recipe recipeFromJson(std::string_view text);

}  // namespace limpid
