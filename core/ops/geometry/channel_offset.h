#pragma once

#include <optional>

#include "core/ops/geometry/affine.h"

namespace limpid {

/// Where a channel shows what another shows in its true place.
struct ChannelOffset {
  Vector3 shift;                   ///< Micrometres, in the middle of the field.
  double magnification = 1;        ///< In X and Y.
  double rotation = 0;             ///< Degrees, from X towards Y.
  std::optional<double> emission;  ///< Of the channel that it holds for, in nanometres.

  /// From the true place to that in the channel.
  Affine about(Vector3 middle) const {
    return translation(middle + shift) * limpid::rotation(0, 1, rotation) *
           scaling({magnification, magnification, 1}) * translation(Vector3() - middle);
  }

  bool operator==(const ChannelOffset&) const = default;
};

/// The same dye is stated by its peak in one file, and by the middle of its filter in another.
inline constexpr double kSameEmission = 30;

}  // namespace limpid
