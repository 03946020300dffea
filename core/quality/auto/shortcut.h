#pragma once

#include "core/quality/held_out/course.h"

namespace limpid {

/// The course of half as many preconditioned iterations, if they come as far as those with momentum
/// did on `plain`. `settings` are that course's.
std::optional<Course> preconditionedShortcut(HeldOut& heldOut, SolverSettings settings,
                                             const Course& plain, const std::stop_token& stop);

}  // namespace limpid
