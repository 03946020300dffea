#pragma once

#include <optional>
#include <string>

#include "core/options/flag_value.h"
#include "core/recipe/microscope/microscope.h"

namespace limpid {

/// A recipe as the command line and Python are given it.
struct RecipeRequest {
  std::optional<std::string> file;
  std::optional<std::string> json;  ///< In the place of a file.
  GivenFlags flags;
  bool choosesAfresh = false;
  std::optional<Microscope> microscope;

  /// What is not given comes from the recipe file, or else is the default. A microscope goes
  /// between the two, with its channels in its own order.
  Recipe recipe() const;

  /// The same, with the microscope's channels in the stack's order.
  Recipe recipeFor(const StackInfo& stack) const;

  /// Without a solve. Throws UsageError if it has no steps.
  Recipe recipeOfSteps() const;

  /// Of the microscope that is given; or else it offers one that matches, where nothing else
  /// describes the optics.
  std::vector<Note> notesOnOptics(const Recipe& made, const StackInfo& stack) const;
};

/// Throws UsageError if the flags give a PSF that a loaded recipe would silently leave unused.
void refuseIdlePsf(const GivenFlags& flags, const Recipe& recipe);

}  // namespace limpid
