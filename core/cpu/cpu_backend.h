#pragma once

#include <memory>

#include "core/solve/backend.h"

namespace limpid {

std::shared_ptr<const Backend> makeCpuBackend();

}  // namespace limpid
