#pragma once

#include <functional>

#include "core/base/observer.h"
#include "core/compat/settings.h"

namespace limpid::compat {

/// The `cudaDecon` program. It reads the next file and writes the last while it works on one, and
/// stops at the first that fails. `onFinished` is called, on another thread, as soon as all outputs
/// of an input are written.
void runCudaDecon(
    const Settings& settings, const Observer& observer = {},
    const std::function<void()>& onFinished = [] {});

}  // namespace limpid::compat
