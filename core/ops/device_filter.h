#pragma once

#include "core/ops/operations.h"

namespace limpid {

/// True convolutions, centred at n / 2. An empty one leaves its axis alone.
using Kernels = Triple<std::vector<double>>;

/// The box of the input, or beyond it, that the kernels cover when they are centred in `place`.
Box reachOf(const Kernels& kernels, const Box& place);

/// A separable filter from one volume on a device to another, with the memory that it needs.
class DeviceFilter {
 public:
  /// The input is the box `held` of an image of `extent`. The output is the box `place` of the
  /// filtered image, in the same coordinates; it may reach outside.
  DeviceFilter(Operations& operations, const Kernels& kernels, Edges edges, Index3 extent,
               const Box& held, const Box& place);

  /// The most that one allocates.
  static std::int64_t floats(const Box& held, const Box& place);

  /// The result is overwritten by the next run.
  DeviceVolume run(const DeviceVolume& input) const;

 private:
  struct Stage {
    FilterPass pass;
    DeviceVolume output;
  };

  Operations* operations_;
  std::vector<Stage> stages_;
};

}  // namespace limpid
