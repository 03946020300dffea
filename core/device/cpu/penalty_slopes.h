#pragma once

#include "core/device/convolver.h"

namespace limpid {

void findOnHost(const PenaltySlopes& slopes);

}  // namespace limpid
