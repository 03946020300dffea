#pragma once

#include "core/quality/held_out/course.h"

namespace limpid {

struct Shortcut {
  Course course;
  int iterations = 0;
};

/// Preconditioned iterations, if they come as far as those with momentum did on `plain`, in at most
/// half as many. `settings` are that course's.
std::optional<Shortcut> preconditionedShortcut(HeldOut& heldOut, SolverSettings settings,
                                               const Course& plain, const std::stop_token& stop);

}  // namespace limpid
