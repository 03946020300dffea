#pragma once

#include <span>
#include <vector>

#include "core/camera/tallies.h"
#include "core/image/volume.h"

namespace limpid {

/// The measurements that look at many voxels, for a volume that resides on a GPU. Each gives one
/// tally for each box.
class CameraScans {
 public:
  using Boxes = std::span<const Box>;

  virtual ~CameraScans() = default;

  virtual std::vector<RangeTally> ranges(const Strided& frame, Boxes boxes) const = 0;
  virtual std::vector<TopTally> tops(const Strided& frame, Boxes boxes, TopBands top) const = 0;
  virtual std::vector<LightTally> light(const Strided& frame, Boxes boxes,
                                        double background) const = 0;

  /// The boxes keep a voxel away from the faces, along each axis of three voxels or more.
  virtual std::vector<NoiseTally> noise(const Strided& frame, Boxes boxes) const = 0;

  /// Sets these pixels of every plane of dense floats to NaN.
  virtual void leaveOut(const Strided& floats, std::span<const std::int64_t> pixels) const = 0;

  /// Multiplies the light of each plane by its factor, in the voxels under the ceiling.
  virtual void scalePlanes(const Strided& floats, std::span<const float> factors, float background,
                           float ceiling) const = 0;
};

/// The regions of PlaneLight, plane after plane.
std::vector<Box> planeRegions(Index3 extent);

/// Calls `scan` of the volume's GPU.
template <class Scan, class... Arguments>
auto scanOnGpu(const Volume& resident, Scan scan, const Arguments&... arguments) {
  const Resident& voxels = *resident.resident();
  return (voxels.residence->scans().*scan)(voxels.samples, arguments...);
}

}  // namespace limpid
