#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/image/box.h"

namespace limpid {

class Convolver;
class Operations;
class Residence;
class Volume;

/// The grid that a solve runs on, and the way that its device transforms it.
struct FftGrid {
  Index3 grid;
  bool tuned = false;  ///< Limpid's own fused FFT kernels rather than an FFT library's.

  bool operator==(const FftGrid&) const = default;
};

struct Timing {
  std::string name;
  double milliseconds = 0;
};

/// A device. Safe to use from any thread.
class Backend {
 public:
  virtual ~Backend() = default;

  /// As `--device` takes it: "cpu", "cuda:0".
  virtual std::string id() const = 0;

  /// For people: "CPU, 8 threads", "NVIDIA H100 80GB HBM3".
  virtual std::string name() const = 0;

  virtual std::int64_t freeBytes() const = 0;

  /// The fastest transform whose grid is at least `smallest` on each axis.
  virtual FftGrid fastestFft(Index3 smallest) const = 0;

  /// The memory that a convolver needs for itself.
  virtual std::int64_t convolverBytes(const FftGrid& transform, Index3 kernelExtent,
                                      int kernels) const = 0;

  /// A rough figure, for sizing previews and nothing else.
  virtual double secondsPerIteration(const FftGrid& transform) const = 0;

  /// A convolver that blurs with `kernels` of one extent, whose voxel `centre` stands for no
  /// displacement.
  virtual std::unique_ptr<Convolver> makeConvolver(const FftGrid& transform,
                                                   std::span<const Volume> kernels,
                                                   Index3 centre) const = 0;

  /// Geometry, alignment and filters on this device; null if they run on the host.
  virtual std::shared_ptr<Operations> makeOperations() const { return nullptr; }

  /// For volumes that a caller keeps on this device; null if that is the host.
  virtual std::shared_ptr<const Residence> makeResidence() const { return nullptr; }

  /// Yardsticks for the benchmark on this grid, the first being one copy of a float volume.
  virtual std::vector<Timing> timeBaselines(Index3 grid) const = 0;
};

}  // namespace limpid
