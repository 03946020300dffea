#pragma once

// The forms of flags' values. Each function throws UsageError, naming the flag and its form.

#include <string_view>

#include "core/image/box.h"
#include "core/solve/settings.h"

namespace limpid::cli {

double parseNumber(std::string_view flag, std::string_view text);
int parseWholeNumber(std::string_view flag, std::string_view text);

/// P:W
PNorm parsePNorm(std::string_view text);

/// X,Y,Z, where a side that is left empty stays as the file states it.
VoxelSize parseVoxelSize(std::string_view text);

/// X0:X1,Y0:Y1,Z0:Z1
Box parseRegion(std::string_view text);

/// X,Y,Z
Index3 parseGrid(std::string_view text);

}  // namespace limpid::cli
