#pragma once

#include <span>
#include <stdexcept>
#include <type_traits>

#include "core/base/platform.h"
#include "core/image/box.h"
#include "core/image/sample_type.h"

namespace limpid {

/// A dense 3D image in its own sample type. It moves but never copies by accident; threads share it
/// as `std::shared_ptr<const Volume>`.
class Volume {
 public:
  Volume() = default;

  /// The voxels start uninitialised. Throws OutOfMemory.
  explicit Volume(Index3 extent, SampleType type = SampleType::Float32, VoxelSize voxelSize = {});

  Index3 extent() const { return extent_; }
  SampleType type() const { return type_; }
  const VoxelSize& voxelSize() const { return voxelSize_; }
  void setVoxelSize(const VoxelSize& size) { voxelSize_ = size; }

  std::span<std::byte> bytes() { return {memory_.get(), byteCount()}; }
  std::span<const std::byte> bytes() const { return {memory_.get(), byteCount()}; }

  /// `T` must be the volume's own sample type.
  template <class T = float>
  std::span<T> voxels() {
    return {samples<T>(), static_cast<std::size_t>(voxelCount(extent_))};
  }
  template <class T = float>
  std::span<const T> voxels() const {
    return {samples<T>(), static_cast<std::size_t>(voxelCount(extent_))};
  }

  /// Calls `visitor` with the voxels as a span of their own type.
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return visitSampleType(type_, [&](auto zero) { return visitor(voxels<decltype(zero)>()); });
  }

  /// For float volumes only.
  float& operator[](Index3 at) { return samples<float>()[linearIndex(at, extent_)]; }
  float operator[](Index3 at) const { return samples<float>()[linearIndex(at, extent_)]; }

  /// For any sample type; too slow for loops over a large volume.
  double valueAt(Index3 at) const;

 private:
  std::size_t byteCount() const { return voxelCount(extent_) * sampleBytes(type_); }

  template <class T>
  T* samples() const {
    if (!visitSampleType(type_, [](auto zero) { return std::is_same_v<decltype(zero), T>; })) {
      throw std::logic_error("A volume was accessed as another sample type than its own.");
    }
    return reinterpret_cast<T*>(memory_.get());
  }

  Index3 extent_;
  SampleType type_ = SampleType::Float32;
  VoxelSize voxelSize_;
  HostMemory memory_;
};

/// A copy of `box`. Where the box reaches outside the volume, the volume repeats.
Volume crop(const Volume& volume, const Box& box);

/// Copies `part` into `whole`, which has the same sample type, with its first voxel at `origin`.
void paste(const Volume& part, Volume& whole, Index3 origin);

Volume toFloat(const Volume& volume);

}  // namespace limpid
