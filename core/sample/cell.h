#pragma once

#include "core/image/volume.h"

namespace limpid {

/// A seeded drawing of a cell, in photons: a nucleus with its envelope, filaments, vesicles and
/// close pairs of spots. The three central slices all cut through plenty of it.
Volume drawCell();

}  // namespace limpid
