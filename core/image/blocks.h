#pragma once

#include "core/image/box.h"

namespace limpid {

constexpr std::int64_t divideUp(std::int64_t length, std::int64_t part) {
  return (length + part - 1) / part;
}

constexpr Index3 dividedUp(Index3 extent, Index3 part) {
  return {divideUp(extent.x, part.x), divideUp(extent.y, part.y), divideUp(extent.z, part.z)};
}

constexpr Index3 scaled(Index3 at, Index3 factor) {
  return {at.x * factor.x, at.y * factor.y, at.z * factor.z};
}

/// The blocks of a grid, which starts at voxel 0, that a box touches. They are numbered x first.
class Blocks {
 public:
  Blocks(const Box& box, Index3 block) : box_(box), block_(block) {
    for (const int axis : kAxes) {
      first_[axis] = box.origin[axis] / block[axis];
      counts_[axis] = box.empty() ? 0 : divideUp(box.end()[axis], block[axis]) - first_[axis];
    }
  }

  std::int64_t count() const { return voxelCount(counts_); }

  /// Its place in the grid.
  Index3 place(std::int64_t number) const {
    return first_ + Index3{number % counts_.x, number / counts_.x % counts_.y,
                           number / counts_.x / counts_.y};
  }

  /// The part of it that lies in the box.
  Box part(std::int64_t number) const {
    return intersection({scaled(place(number), block_), block_}, box_);
  }

 private:
  Box box_;
  Index3 block_;
  Index3 first_;
  Index3 counts_;
};

}  // namespace limpid
