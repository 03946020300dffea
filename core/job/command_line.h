#pragma once

#include <filesystem>
#include <string>

#include "core/job/recipe.h"

namespace limpid {

/// The `limpid deconvolve` command that runs `recipe`, quoted for a POSIX shell.
std::string commandLineFor(const Recipe& recipe, const std::filesystem::path& input,
                           const std::filesystem::path& output);

}  // namespace limpid
