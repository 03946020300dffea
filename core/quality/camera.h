#pragma once

#include <optional>
#include <span>
#include <string>

#include "core/image/volume.h"

namespace limpid {

/// A voxel's noise has the variance gain * (counts - offset).
struct Camera {
  double gain = 1;    ///< Counts for each photon.
  double offset = 0;  ///< The dark level less read noise^2 / gain: the two cannot be told apart.
  std::string doubt;  ///< Why the noise is not like that of photons; empty if it is.
  bool gainIsGiven = false;

  /// Whether photons can be split. Whoever gives a gain vouches for it.
  bool usable() const { return doubt.empty() || gainIsGiven; }

  double photons(double counts) const { return (counts - offset) / gain; }
};

/// Fits local variance against local mean in float `parts`, around any voxels that are NaN.
Camera fitCamera(std::span<const Volume* const> parts, std::optional<double> gain = {});

/// "gain 2.2 counts a photon (fitted), offset 98.9".
std::string describeCamera(const Camera& camera);

/// Its doubt, as sentences for the user.
std::string describeDoubt(const Camera& camera);

}  // namespace limpid
