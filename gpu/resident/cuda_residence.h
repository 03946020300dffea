#pragma once

#include "core/image/residence.h"

namespace limpid::gpu {

std::shared_ptr<const Residence> makeCudaResidence(int device);

}  // namespace limpid::gpu
