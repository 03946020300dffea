#pragma once

#include <optional>
#include <vector>

#include "core/image/volume.h"

namespace limpid {

/// Two halves that agree this well make a whole that is half signal.
inline constexpr double kResolvedCorrelation = 1.0 / 7;

struct Shell {
  double frequency = 0;  ///< Cycles for each unit of the voxel's sides.
  double correlation = 0;
};

/// How well two images agree at each frequency, within one range of directions.
struct ShellCurve {
  std::vector<Shell> shells;  ///< Empty if the volume is too thin in those directions.

  /// The period at which agreement ends; empty if it lasts as far as the voxels can show.
  std::optional<double> resolution() const;
};

struct ShellCorrelation {
  ShellCurve lateral;  ///< Within 30 degrees of the XY plane.
  ShellCurve axial;    ///< Within 30 degrees of the Z axis.
};

/// Of two float volumes of one extent. A line along x bridges voxels that are not finite.
ShellCorrelation correlateShells(const Volume& a, const Volume& b, Vector3 voxelSides);

}  // namespace limpid
