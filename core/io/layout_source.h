#pragma once

#include <memory>

#include "core/io/layout.h"

namespace limpid {

/// Applies the reading's axes. Errors of reading call the stack `name`. Throws BadFile.
std::unique_ptr<Source> openLayout(Layout layout, const Reading& reading,
                                   const std::filesystem::path& name);

}  // namespace limpid
