#pragma once

#include "core/job/frame_input.h"

namespace limpid {

/// The recipe's PSFs for the stack that the solver sees, which is `file` after the steps before the
/// solve. They are sheared, straightened or rotated to match it.
PreparedPsfs loadSolverPsfs(const Recipe& recipe, const StackInfo& file,
                            const std::stop_token& stop = {});

}  // namespace limpid
