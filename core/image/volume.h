#pragma once

#include <span>
#include <stdexcept>
#include <type_traits>

#include "core/base/platform.h"
#include "core/image/residence.h"

namespace limpid {

/// A dense 3D image in its own sample type. It moves but never copies by accident; threads share it
/// as `std::shared_ptr<const Volume>`.
///
/// Its voxels may also be lent, or reside on a GPU. Those are never changed: it copies them when it
/// is first written to, or resident ones when the host first looks at them.
class Volume {
 public:
  Volume() = default;

  /// The voxels start uninitialised. Throws OutOfMemory.
  explicit Volume(Index3 extent, SampleType type = SampleType::Float32, VoxelSize voxelSize = {});

  explicit Volume(Resident resident, VoxelSize voxelSize = {});

  /// `dense` must outlive it.
  static Volume lent(const Strided& dense, VoxelSize voxelSize);

  /// Null unless its present voxels are on a GPU.
  const Resident* resident() const;

  Index3 extent() const { return extent_; }
  SampleType type() const { return type_; }
  const VoxelSize& voxelSize() const { return voxelSize_; }
  void setVoxelSize(const VoxelSize& size) { voxelSize_ = size; }

  std::span<std::byte> bytes() { return {data(), byteCount()}; }
  std::span<const std::byte> bytes() const { return {data(), byteCount()}; }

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
  struct Elsewhere;

  std::size_t byteCount() const { return voxelCount(extent_) * sampleBytes(type_); }

  std::byte* data() { return elsewhere_ ? takeOver() : memory_.get(); }
  const std::byte* data() const { return elsewhere_ ? lookAt() : memory_.get(); }
  std::byte* takeOver();
  const std::byte* lookAt() const;
  void fetch() const;

  template <class T>
  void requireType() const {
    if (!visitSampleType(type_, [](auto zero) { return std::is_same_v<decltype(zero), T>; })) {
      throw std::logic_error("A volume was accessed as another sample type than its own.");
    }
  }

  template <class T>
  T* samples() {
    requireType<T>();
    return reinterpret_cast<T*>(data());
  }

  template <class T>
  const T* samples() const {
    requireType<T>();
    return reinterpret_cast<const T*>(data());
  }

  Index3 extent_;
  SampleType type_ = SampleType::Float32;
  VoxelSize voxelSize_;
  HostMemory memory_;
  std::shared_ptr<Elsewhere> elsewhere_;
};

// Cropping or converting a resident volume gives a resident one.

/// A copy of `box`. Where the box reaches outside the volume, the volume repeats.
Volume crop(const Volume& volume, const Box& box);

/// Copies `part` into `whole`, which has the same sample type, with its first voxel at `origin`.
void paste(const Volume& part, Volume& whole, Index3 origin);

Volume toFloat(const Volume& volume);

}  // namespace limpid
