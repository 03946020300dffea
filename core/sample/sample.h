#pragma once

#include "core/image/volume.h"

namespace limpid {

/// A simulated cell under a simulated microscope, for a first look at the program.
struct Sample {
  Volume stack;  ///< uint16: `truth` blurred by `psf`, with photon noise and an offset of 100.
  Volume psf;    ///< Float, of unit sum.
  Volume truth;  ///< Float, in photons, without the offset.
};

/// The same sample at every call.
Sample makeSample();

}  // namespace limpid
