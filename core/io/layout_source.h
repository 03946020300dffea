#pragma once

#include <memory>

#include "core/io/layout.h"
#include "core/io/opened_stack.h"

namespace limpid {

/// Applies the reading's axes. Errors of reading call the stack `name`. Throws BadFile.
std::unique_ptr<OpenedStack> openLayout(Layout layout, const Reading& reading,
                                        const std::filesystem::path& name);

}  // namespace limpid
