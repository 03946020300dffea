#pragma once

#include <complex>
#include <vector>

#include "core/image/volume.h"

namespace limpid {

/// The unnormalised Fourier transform of a float volume, laid out as its voxels are.
std::vector<std::complex<float>> spectrumOf(const Volume& volume);

}  // namespace limpid
