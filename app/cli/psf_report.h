#pragma once

#include "core/job/frame_input.h"

namespace limpid::cli {

/// Each channel's size, widths, sampling and beads, on standard output.
void printPsfs(const PreparedPsfs& psfs, bool json);

}  // namespace limpid::cli
