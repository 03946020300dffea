#pragma once

namespace limpid {

/// How a stack's voxels are stored. Its name picks the format.
struct Writing {
  bool compress = false;  ///< Without loss.
  bool uint16 = false;    ///< With one recorded scale for all channels and time points.

  bool operator==(const Writing&) const = default;
};

}  // namespace limpid
