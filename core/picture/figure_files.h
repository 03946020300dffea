#pragma once

#include "core/picture/figure.h"

namespace limpid {

/// What a series of numbered pictures goes through.
enum class Through { Nothing, Z, Time };

struct FigureFiles {
  std::filesystem::path path;  ///< A series adds "-z001" or "-t001" to its stem, counting from 1.
  Through through = Through::Nothing;
  IfExists ifExists = IfExists::Refuse;
  std::vector<std::filesystem::path> inputs;  ///< These are never replaced.
};

/// Throws UsageError if all pictures of the series would be the same.
void requireSeries(const FigureSettings& settings, Through through);

/// Checks every name before it writes the first picture. Returns the names.
std::vector<std::filesystem::path> saveFigures(std::span<const FigureSide> sides,
                                               FigureSettings settings, const FigureFiles& files,
                                               const Observer& observer = {});

}  // namespace limpid
