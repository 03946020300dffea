#pragma once

// The seam between the algorithm and a device. The algorithm is a chain of passes, each a
// convolution followed by a per-voxel step. Between passes the signal stays in whatever form suits
// the device, which is free to fuse its FFTs with the step.

#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "core/device/formulas/deconvolution.h"
#include "core/device/formulas/descent.h"
#include "core/device/formulas/penalty.h"
#include "core/device/formulas/ratio.h"
#include "core/image/volume.h"

namespace limpid {

using VoxelStep =
    std::variant<formulas::Start, formulas::Ratio, formulas::Update, formulas::Mask, formulas::Load,
                 formulas::Store, formulas::PlaceKernel, formulas::SumSquares, formulas::Descend>;

using CellStep = std::variant<formulas::SumRatios, formulas::SmoothCells>;

/// The first `y` rows of the first `z` planes.
struct Rows {
  int y = 0;
  int z = 0;
};

struct Pass {
  /// What the step is given: nothing, or the last pass's output convolved with H, with H' or with
  /// the back projector that was set.
  enum class Input { None, Blurred, BackProjected, Sharpened };

  Input input = Input::None;
  VoxelStep step;
  Rows rows;                         ///< The step runs here; its output is zero elsewhere.
  bool feedsNextPass = true;         ///< Otherwise the output is dropped.
  Fraction<double>* sums = nullptr;  ///< Device memory that receives the step's sums.
  /// With several kernels: device memory with each one's weight in each plane of the grid. Then
  /// Hx = sum of h * (w x), and H'r = sum of w (h' * r).
  const float* weights = nullptr;
};

/// A penalty's gradient and curvature at the probe. Opposite faces of the grid touch, but no
/// difference reaches across a voxel that is not seen.
struct PenaltySlopes {
  Int3 grid;
  Rows rows;  ///< Where they are wanted.
  formulas::Probe probe;
  Penalty penalty;
  float* gradient = nullptr;
  float* curvature = nullptr;  ///< May be null.
};

/// Takes a voxel from the device's units to the host's.
struct Scaling {
  float factor = 1;
  float least = -FLT_MAX;  ///< Before the factor.

  LIMPID_INLINE float operator()(float value) const {
    return (value < least ? least : value) * factor;
  }
};

/// Uninitialised device memory. It must not outlive its convolver.
class Buffer {
 public:
  Buffer() = default;
  Buffer(void* memory, std::function<void(void*)> release) : memory_(memory, std::move(release)) {}

  template <class T = float>
  T* get() const {
    return static_cast<T*>(memory_.get());
  }
  explicit operator bool() const { return memory_ != nullptr; }

 private:
  std::unique_ptr<void, std::function<void(void*)>> memory_;
};

/// One grid on one device: its memory, its transforms and its OTF. Calls take effect in order, and
/// only those that bring data back wait for the device.
class Convolver {
 public:
  virtual ~Convolver() = default;

  /// Throws OutOfMemory.
  virtual Buffer allocate(std::int64_t bytes) = 0;

  /// Copies `volume` to new device memory in which a row is `rowLength` samples long.
  virtual Buffer upload(const Volume& volume, std::int64_t rowLength) = 0;

  /// Fills `part` with the voxels from `origin` on of a volume of the grid's extent. A resident
  /// `part` must be new.
  virtual void download(const float* from, Index3 origin, Scaling scaling, Volume& part) = 0;

  virtual Fraction<double> download(const Fraction<double>* sums) = 0;

  virtual void run(const Pass& pass) = 0;

  // These two keep the signal.
  virtual void find(const PenaltySlopes& slopes) = 0;
  virtual void runOnCells(const CellStep& step) = 0;

  /// In the place of as many of the same extent. The signal is lost.
  virtual void setKernels(std::span<const Volume> kernels, Index3 centre) = 0;

  /// Sharpening convolves with the adjoint of `kernel`, which has the extent of the one that blurs.
  /// It takes as much memory again as that one, and the signal is lost.
  virtual void setBackProjector(const Volume& /*kernel*/, Index3 /*centre*/) {
    throw std::logic_error("This convolver back-projects only with its own adjoint.");
  }
};

}  // namespace limpid
