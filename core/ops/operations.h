#pragma once

// The seam between geometry, alignment and filters and a device. Each call is one pass over memory.

#include <memory>
#include <span>
#include <vector>

#include "core/image/volume.h"
#include "core/ops/formulas.h"
#include "core/ops/reductions.h"

namespace limpid {

/// The start of a box within a volume on a device.
struct Window {
  const float* voxels = nullptr;
  Int3 pitch;  ///< That volume's extent.

  LIMPID_INLINE const float* row(int y, int z) const { return voxels + offsetOf({0, y, z}, pitch); }
};

/// Dense floats on a device. Copies share them. It must not outlive its Operations.
struct DeviceVolume {
  float* voxels = nullptr;
  Int3 extent;
  std::shared_ptr<void> owner;

  Window window(Int3 origin = {}) const { return {voxels + offsetOf(origin, extent), extent}; }
};

/// out[i] = sum of weights[k] * in[sources[i + k]], in which a source of -1 stands for zero.
struct LineFilter {
  std::vector<float> weights;
  std::vector<int> sources;

  bool operator==(const LineFilter&) const = default;
};

/// Filters along y or z, and then along x.
struct FilterPass {
  int axis = 1;
  LineFilter alongAxis;
  LineFilter alongX;
};

/// Calls take effect in order, and only those that bring data back wait for the device.
class Operations {
 public:
  virtual ~Operations() = default;

  /// Uninitialised. Throws OutOfMemory.
  virtual DeviceVolume allocate(Index3 extent) = 0;

  /// A box of `volume`, less `offset`. It is only to be read, and only while `volume` lives.
  virtual DeviceVolume upload(const Volume& volume, const Box& box, double offset) = 0;

  DeviceVolume upload(const Volume& volume, const Box& box) { return upload(volume, box, 0); }

  /// Of a volume from allocate(), which is not to be used again. Once a resident volume has been
  /// uploaded, the result is resident too.
  virtual Volume download(const DeviceVolume& volume) = 0;

  virtual void wait() = 0;

  virtual void fill(const DeviceVolume& to, const Formula& formula) = 0;

  virtual void filter(const DeviceVolume& from, const DeviceVolume& to, const FilterPass& pass) = 0;

  virtual void project(const DeviceVolume& from, const DeviceVolume& to, int axis,
                       Projection kind) = 0;

  /// The moments of `reference` with each of `others`, over `extent`.
  virtual std::vector<Moments> correlate(Window reference, std::span<const Window> others,
                                         Int3 extent) = 0;

  /// A new volume of `extent` that holds `formula`, on the host.
  Volume evaluate(Index3 extent, const Formula& formula) {
    const DeviceVolume result = allocate(extent);
    fill(result, formula);
    return download(result);
  }
};

constexpr Index3 toIndex3(Int3 value) {
  return {value.x, value.y, value.z};
}

/// Writes `count` voxels of `box`, from its `first` on and less `offset`, as floats.
void convertVoxels(const Volume& volume, const Box& box, double offset, std::int64_t first,
                   std::int64_t count, float* to);

/// The totals for `images` images, from parts in which the image varies fastest.
std::vector<Moments> addUpParts(std::span<const Moments> parts, std::size_t images);

}  // namespace limpid
