#pragma once

#include <optional>
#include <stop_token>

#include "core/psf/prepare.h"

namespace limpid {

struct DistilSettings {
  std::optional<double> beadDiameter;  ///< Micrometres.
  std::optional<Index3> extent;        ///< Of the box around each bead; made odd.
};

/// The PSF behind a field of beads, with the field's voxel size and a verdict on each bead. Throws
/// Error, with the reasons, if no bead can be used.
PreparedPsf distilPsf(const Volume& field, const DistilSettings& settings,
                      const std::stop_token& stop = {});

}  // namespace limpid
