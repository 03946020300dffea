#pragma once

#include <span>

#include "core/device/convolver.h"
#include "core/device/cpu/line_kernels.h"

namespace limpid {

std::unique_ptr<Convolver> makeCpuConvolver(Index3 grid, std::span<const Volume> kernels,
                                            Index3 centre,
                                            const LineKernels& lines = lineKernels());

std::int64_t cpuConvolverBytes(Index3 grid, int kernels);

}  // namespace limpid
