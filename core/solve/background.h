#pragma once

#include <stop_token>

#include "core/image/volume.h"

namespace limpid {

struct Background {
  double counts = 0;
  bool doubtful = false;  ///< Estimated without an empty area, so it may hold the sample's light.
};

/// The darkest thousandth of the means of small blocks. It errs low, because too high a background
/// would erase dim signal.
Background estimateBackground(const Volume& frame, std::stop_token stop = {});

}  // namespace limpid
