#pragma once

// Numbers as people type them, and as spreadsheets, NumPy and MATLAB save them. Each function
// throws UsageError, naming the line and the text that it cannot read.

#include <string_view>
#include <vector>

#include "core/ops/geometry/affine.h"

namespace limpid {

/// One row or one column.
std::vector<double> parseNumberList(std::string_view text);

/// Rows of any length, without the empty ones.
std::vector<std::vector<double>> parseNumberRows(std::string_view text);

/// Matrices of 3 x 4 or 4 x 4, one below the other, or each on a line of its own.
std::vector<Affine> parseMatrixList(std::string_view text);

}  // namespace limpid
