#pragma once

#include <filesystem>
#include <vector>

#include "core/job/parameters.h"
#include "core/job/recipe.h"

namespace limpid {
namespace parameters {

inline constexpr Choice<PsfGeometry, 2> kPsfGeometry{
    {"psf-geometry",
     "When deskewing: whether the PSF's file was recorded along the detection axis, or scanned as "
     "the stack was."},
    {"straight", "sheared"}};

}  // namespace parameters

/// The PSFs, and the files that the steps read.
std::vector<std::filesystem::path> filesReadBy(Recipe recipe);

}  // namespace limpid
