#pragma once

#include "core/device/backend.h"
#include "core/image/sample_type.h"
#include "core/solve/settings.h"

namespace limpid {

/// Where everything lies on the FFT grid, known before anything is allocated.
///
/// The data start at the origin. With open boundaries so does the margin around the estimate, so
/// nothing wraps around the grid and any larger grid gives the same answer.
struct Plan {
  Index3 data;
  Index3 psf;
  Boundary boundary = Boundary::Open;
  FftGrid transform;
  int kernels = 1;  ///< More if the PSF changes with depth.

  /// The voxel of the estimate that lies on the data's first.
  Index3 estimateOrigin() const;

  /// The part of the grid that the camera may see.
  Index3 estimateExtent() const;

  /// The data with its rows padded as they are on the device.
  Index3 paddedData() const;

  bool operator==(const Plan&) const = default;
};

enum class Aim { Speed, Memory };

/// Throws Error if the grid would be longer than devices can index.
Plan makePlan(const Backend& backend, Index3 data, Index3 psf, Boundary boundary,
              Aim aim = Aim::Speed);

/// What an iteration holds for a moment: first the blurred probe, if it is preconditioned, and then
/// the penalty's gradient and curvature.
std::int64_t scratchFloats(const Plan& plan, const SolverSettings& settings);

/// The device memory that solving takes. `masked`: some voxels of the data count as not measured.
std::int64_t peakBytes(const Backend& backend, const Plan& plan, const SolverSettings& settings,
                       SampleType dataType, bool masked);

}  // namespace limpid
