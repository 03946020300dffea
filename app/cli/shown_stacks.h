#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/cli/options.h"

namespace limpid::cli {

// What the commands that look at a stack, or at a result beside its raw stack, have in common.

struct ShownArguments {
  std::string input;
  std::string show;
  std::optional<std::string> raw;
  int time = 1;
  RecipeRequest recipe;
};

void addShownOptions(CLI::App& command, ShownArguments& arguments);

struct ShownStack {
  std::string name;  ///< "raw" or "result".
  std::shared_ptr<const Source> source;
  VoxelSize voxelSize;  ///< As given, or else as stated if that is no placeholder.
};

/// The raw one comes first, in the result's geometry. `inputs` receives their files.
std::vector<ShownStack> openShown(const ShownArguments& arguments,
                                  std::vector<std::filesystem::path>& inputs,
                                  const Observer& observer);

/// X,Y,Z from 0.
Index3 parseVoxel(const GivenFlag& flag);

}  // namespace limpid::cli
