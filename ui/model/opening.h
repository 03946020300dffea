#pragma once

#include <filesystem>
#include <memory>

#include "core/image/stack.h"
#include "core/recipe/recipe.h"

namespace limpid::ui {

/// Files to open together. Any of them may be left out.
struct OpenRequest {
  std::optional<std::filesystem::path> stack;
  std::vector<std::filesystem::path> psfs;
  std::optional<std::filesystem::path> recipe;
  bool sample = false;             ///< The generated sample and its PSF, in place of `stack`.
  std::optional<Reading> reading;  ///< Of `stack`. By default as `recipe` says, if there is one.
  std::optional<Recipe> settings;  ///< In place of a recipe's file.
  std::optional<std::filesystem::path> raw;  ///< What `stack`, a result, was made from.
  std::string microscope;                    ///< That `settings` were taken from.
};

struct Opened {
  std::filesystem::path path;
  std::shared_ptr<const Source> source;  ///< Null if no stack was asked for.
  std::vector<std::filesystem::path> psfs;
  std::optional<Recipe> recipe;
  std::string microscope;
  Reading reading;
  bool leavesChoice = false;  ///< It has several series, and the user has not said which.

  // If a result was asked for, `source` is its raw stack, and `recipe` its own.
  std::filesystem::path resultPath;
  std::shared_ptr<const Source> result;
  bool lacksRaw = false;  ///< Then `source` is the result.
};

/// Where the sample's files are written.
std::filesystem::path sampleFolder();

/// Reads headers and the recipe, so it is for a worker thread.
Opened openFiles(OpenRequest request, const std::filesystem::path& sampleFolder,
                 const std::stop_token& stop = {});

/// The parameters to go on with. The reading is always that of the stack that is open.
Recipe recipeAfter(const Opened& opened, Recipe recipe);

}  // namespace limpid::ui
