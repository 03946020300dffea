#pragma once

#include <span>
#include <vector>

#include "core/camera/tallies.h"
#include "core/image/volume.h"

namespace limpid {

struct Stretch {
  std::int64_t start = 0;
  std::int64_t length = 0;
};

/// A box for each choice of a stretch along every axis, with x varying fastest.
using Cells = Triple<std::vector<Stretch>>;

inline Index3 countsOf(const Cells& cells) {
  return {std::ssize(cells.x), std::ssize(cells.y), std::ssize(cells.z)};
}

constexpr Box boxOf(Stretch x, Stretch y, Stretch z) {
  return {{x.start, y.start, z.start}, {x.length, y.length, z.length}};
}

/// The measurements that look at many voxels, for a volume that resides on a GPU. Each gives one
/// tally for each cell.
class CameraScans {
 public:
  virtual ~CameraScans() = default;

  virtual std::vector<RangeTally> ranges(const Strided& frame, const Cells& cells) const = 0;
  virtual std::vector<TopTally> tops(const Strided& frame, const Cells& cells,
                                     TopBands top) const = 0;
  virtual std::vector<LightTally> light(const Strided& frame, const Cells& cells,
                                        double background) const = 0;

  /// Lends `use` the usable blocks, by their level. The cells keep a voxel away from the faces,
  /// along each axis of three voxels or more.
  virtual void noise(const Strided& frame, const Cells& cells, double ceiling,
                     const UseBlocks& use) const = 0;

  /// Sets these pixels of every plane of dense floats to NaN.
  virtual void leaveOut(const Strided& floats, std::span<const std::int64_t> pixels) const = 0;

  /// Multiplies the light of each plane by its factor, in the voxels under the ceiling.
  virtual void scalePlanes(const Strided& floats, std::span<const float> factors, float background,
                           float ceiling) const = 0;
};

/// The regions of PlaneLight, plane after plane.
Cells planeRegions(Index3 extent);

/// Calls `scan` of the volume's GPU.
template <class Scan, class... Arguments>
auto scanOnGpu(const Volume& resident, Scan scan, const Arguments&... arguments) {
  const Resident& voxels = *resident.resident();
  return (voxels.residence->scans().*scan)(voxels.samples, arguments...);
}

}  // namespace limpid
