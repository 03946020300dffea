#pragma once

#include <optional>
#include <vector>

#include "core/base/observer.h"
#include "core/psf/field.h"

namespace limpid {

/// What a camera records where the bead sends no light.
struct BeadBackground {
  double level = 0;
  double noise = 0;  ///< The standard deviation of one voxel.
  Field field;
};

/// Empty for a PSF that has neither offset nor noise, as a computed one.
std::optional<BeadBackground> findBackground(const Volume& psf);

/// Subtracts the offset, which may slope across the field and drift from plane to plane, and
/// replaces hot pixels. The noise stays, about a mean of zero. Returns the height of the
/// patches of uneven background that are left.
double subtractBackground(Volume& psf, const BeadBackground& background, std::vector<Note>& notes);

}  // namespace limpid
