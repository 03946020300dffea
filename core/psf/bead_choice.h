#pragma once

#include <optional>
#include <vector>

#include "core/psf/bead_verdict.h"
#include "core/psf/spots.h"

namespace limpid {

struct BeadChoice {
  std::vector<Bead> beads;  ///< One for each spot, in their order.
  Index3 reach;             ///< Of the box that is cut out around each.
};

/// Judges the spots of `field` by all but their likeness. Unless `reach` is given, it is the
/// largest that leaves most of the good beads alone in their boxes and within the field. `spots` is
/// not empty.
BeadChoice chooseBeads(const Volume& field, const std::vector<Spot>& spots,
                       std::optional<Index3> reach);

}  // namespace limpid
