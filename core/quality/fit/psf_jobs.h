#pragma once

#include "core/base/observer.h"
#include "core/image/stack.h"
#include "core/psf/prepare.h"
#include "core/recipe/recipe.h"

// PSFs that are made to be kept: psf generate, extract and fit.

namespace limpid {

/// One for each channel, and the recipe that they are to carry.
struct MadePsfs {
  PreparedPsfs psfs;
  Recipe recipe;
};

/// `like` may be null.
MadePsfs generateForFile(Recipe recipe, const Source* like, const Observer& observer);

MadePsfs extractForFile(Recipe recipe, const std::filesystem::path& beads,
                        const Observer& observer);

/// Unless it is said whether the stack `showsBeads`, this looks.
MadePsfs fitForFile(Recipe recipe, const std::shared_ptr<const Source>& stack,
                    std::optional<bool> showsBeads, std::string_view device,
                    const Observer& observer);

}  // namespace limpid
