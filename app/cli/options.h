#pragma once

// Options that several commands share. What they fill must outlive the parsing.

#include <CLI/CLI.hpp>

#include "core/engine/job.h"
#include "core/recipe/options/table.h"
#include "core/recipe/request.h"

namespace limpid::cli {

/// Under the name `as`.
CLI::Option* addFlag(CLI::App& command, const Flag& flag, std::string_view as, GivenFlags& given);

/// The flags of `options`, under the heading `group` in the help.
void addOptions(CLI::App& command, RecipeRequest& arguments, const RecipeOptions& options,
                const std::string& group);

/// Those that flagsOfCommand() gives it.
void addFlagsOf(CLI::App& command, RecipeRequest& arguments, std::string_view name);

void addRecipeFileOption(CLI::App& command, RecipeRequest& arguments);

void addMicroscopeOption(CLI::App& command, RecipeRequest& arguments);
void addAutoOption(CLI::App& command, RecipeRequest& arguments);
void addDeviceOptions(CLI::App& command, std::string& device);

/// The device's options and --memory.
void addPlacementOptions(CLI::App& command, Placement& placement);

}  // namespace limpid::cli
