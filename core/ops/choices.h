#pragma once

namespace limpid {

/// What lies beyond an image a b c d.
enum class Edges {
  Zero,    ///< 0 0 | a b c d | 0 0
  Mirror,  ///< c b | a b c d | c b
  Wrap,    ///< c d | a b c d | a b
  Valid,   ///< Nothing: a filter's result is smaller, and a resampling gives its `fill` there.
};

/// Cubic is the B-spline that passes through the voxels.
enum class Interpolation { Linear, Cubic };

enum class Projection { Maximum, Mean, Sum };

}  // namespace limpid
