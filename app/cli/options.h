#pragma once

// Options that several commands share. What they fill must outlive the parsing.

#include <CLI/CLI.hpp>

#include "core/engine/job.h"
#include "core/recipe/microscope/microscope.h"
#include "core/recipe/options/table.h"

namespace limpid::cli {

struct RecipeArguments {
  std::optional<std::string> file;
  GivenFlags flags;
  bool choosesAfresh = false;
  std::optional<Microscope> microscope;

  /// What is not given comes from the recipe file, or else is the default. A microscope goes
  /// between the two, with its channels in its own order.
  Recipe recipe() const;

  /// The same, with the microscope's channels in the stack's order.
  Recipe recipeFor(const StackInfo& stack) const;
};

/// Throws UsageError if the flags give a PSF that a loaded recipe would silently leave unused.
void refuseIdlePsf(const GivenFlags& flags, const Recipe& recipe);

/// Under the name `as`.
CLI::Option* addFlag(CLI::App& command, const Flag& flag, std::string_view as, GivenFlags& given);

/// The flags of `options`, under the heading `group` in the help.
void addOptions(CLI::App& command, RecipeArguments& arguments, const RecipeOptions& options,
                const std::string& group);

void addRecipeFileOption(CLI::App& command, RecipeArguments& arguments);

void addMicroscopeOption(CLI::App& command, RecipeArguments& arguments);
void addAutoOption(CLI::App& command, RecipeArguments& arguments);
void addDeviceOptions(CLI::App& command, std::string& device);

/// The device's options and --memory.
void addPlacementOptions(CLI::App& command, Placement& placement);

}  // namespace limpid::cli
