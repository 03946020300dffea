#pragma once

#include <memory>
#include <span>

#include "core/image/strided.h"

namespace limpid {

class CameraScans;

/// A GPU as the home of volumes that a caller keeps there. Safe to use from any thread. Each call
/// waits until its work is done.
class Residence {
 public:
  virtual ~Residence() = default;

  virtual int gpu() const = 0;

  /// Waits for what other libraries have queued in CUDA's default stream.
  virtual void awaitOthers() const = 0;

  /// What is freed is kept for the next time, as long as this lives. Throws OutOfMemory.
  virtual std::shared_ptr<void> allocate(std::int64_t bytes) const = 0;

  /// Within the GPU: as they are, or as floats less `offset`.
  virtual void copy(const Strided& from, const Strided& to, double offset) const = 0;

  // These two take dense samples on the host.
  virtual void fetch(const Strided& from, std::span<std::byte> to) const = 0;
  virtual void send(std::span<const std::byte> from, const Strided& to) const = 0;

  virtual const CameraScans& scans() const = 0;
};

/// Samples on a GPU.
struct Resident {
  std::shared_ptr<const Residence> residence;
  Strided samples;
  std::shared_ptr<void> owner;  ///< Null if they are the caller's.

  /// New, dense and uninitialised floats on the same GPU.
  Resident floatsBeside(Index3 extent) const {
    std::shared_ptr<void> memory = residence->allocate(4 * voxelCount(extent));
    return {residence, Strided::dense(memory.get(), extent), memory};
  }
};

}  // namespace limpid
