#pragma once

#include "core/engine/job.h"
#include "core/io/stack_file.h"
#include "core/recipe/commands.h"
#include "core/recipe/request.h"

namespace limpid::python {

/// Those of flagsOfCommand(), and those of a run that `command` takes. They include save's.
std::vector<OfferedFlag> flagsInPython(std::string_view command);

/// All that one call was given, besides its stack.
struct Request {
  /// `json` is a recipe that is no file. Throws UsageError.
  Request(std::string name, const GivenFlags& flags, std::optional<std::string> json);

  /// For the command.
  Recipe recipeFor(const StackInfo& stack) const;

  std::string command;
  RecipeRequest given;
  Placement placement;
  std::optional<int> threads;
  std::uint32_t seed = 1;
  std::optional<bool> showsBeads;
  std::optional<std::filesystem::path> report;
  IfExists ifExists = IfExists::Refuse;
  Writing writing;
};

}  // namespace limpid::python
