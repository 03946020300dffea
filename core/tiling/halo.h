#pragma once

#include "core/image/stack.h"
#include "core/solve/settings.h"
#include "core/tiling/tiling.h"

namespace limpid {

/// How far around a tile the data still bear on its deconvolution with `psf`.
Index3 deconvolutionHalo(const Volume& psf, const SolverSettings& settings);
Index3 denoisingHalo(int iterations);

/// What is solved to get `needed`: the tiling's window, or more if that would cut the halo short.
/// It is moved inside the frame unless the boundary is periodic.
Box windowAround(const Box& needed, const Tiling& tiling, Index3 frameExtent, Boundary boundary);

/// Where `box` reaches outside the frame, the frame repeats.
Volume readWrapped(const Source& source, Frame frame, const Box& box, const std::stop_token& stop);

}  // namespace limpid
