#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace limpid {

inline constexpr std::array kAxes{0, 1, 2};

/// One value for each axis. In memory x varies fastest.
template <class T>
struct Triple {
  T x{};
  T y{};
  T z{};

  constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Triple&) const = default;

  friend constexpr Triple operator+(Triple a, Triple b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Triple operator-(Triple a, Triple b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
};

/// A voxel's position, or an extent in voxels.
using Index3 = Triple<std::int64_t>;
using Vector3 = Triple<double>;

/// In micrometres. An axis that nobody has stated stays empty.
using VoxelSize = Triple<std::optional<double>>;

constexpr std::int64_t voxelCount(Index3 extent) {
  return extent.x * extent.y * extent.z;
}

constexpr std::int64_t linearIndex(Index3 at, Index3 extent) {
  return (at.z * extent.y + at.y) * extent.x + at.x;
}

/// `index` modulo `length`, never negative.
constexpr std::int64_t wrapIndex(std::int64_t index, std::int64_t length) {
  return (index % length + length) % length;
}

template <class Visitor>
void forEachIndex(Index3 extent, const Visitor& visit) {
  for (std::int64_t z = 0; z < extent.z; ++z) {
    for (std::int64_t y = 0; y < extent.y; ++y) {
      for (std::int64_t x = 0; x < extent.x; ++x) {
        visit(Index3{x, y, z});
      }
    }
  }
}

struct Box {
  Index3 origin;
  Index3 extent;

  /// One past the last voxel.
  constexpr Index3 end() const { return origin + extent; }
  constexpr bool empty() const { return extent.x <= 0 || extent.y <= 0 || extent.z <= 0; }
  bool contains(Index3 at) const;
  bool contains(const Box& inner) const;
  bool operator==(const Box&) const = default;
};

constexpr Box wholeBox(Index3 extent) {
  return {.origin = {}, .extent = extent};
}

Box intersection(const Box& a, const Box& b);

/// The layer of `box`, one voxel thick, that lies at `position` along `axis`.
Box sliceOf(Box box, int axis, std::int64_t position);

/// "512 x 512 x 64", in the order X, Y, Z.
std::string formatExtent(Index3 extent);

/// "X0:X1,Y0:Y1,Z0:Z1", ends exclusive.
std::string formatBox(const Box& box);

/// "0.1 x 0.1 x 0.3 um", with "?" for an axis that is not stated.
std::string formatVoxelSize(const VoxelSize& size);

}  // namespace limpid
