#pragma once

#include <memory>
#include <stop_token>

namespace limpid {

class Operations;

/// Operations on the CPU. They throw Cancelled from within a pass.
std::shared_ptr<Operations> makeHostOperations(std::stop_token stop);

}  // namespace limpid
