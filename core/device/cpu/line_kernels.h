#pragma once

// The CPU transforms several lines at once, one in each lane of a vector, so no instruction has to
// reach across lanes. A sample of such a bundle is `lanes()` real parts and then as many imaginary
// ones, aligned to a vector.

#include <vector>

#include "core/device/cpu/line_plan.h"
#include "core/device/cpu/prefetch.h"
#include "core/device/fft_sizes.h"

namespace limpid {

inline constexpr int kLargestRadix = 8;
inline constexpr FactorCosts kCpuFactorCosts{.three = 1.02, .five = 1.02, .seven = 1.04};

class LineKernels {
 public:
  using Tables = LinePlan::Tables;

  virtual int lanes() const = 0;
  virtual const char* name() const = 0;

  /// Both are unnormalised.
  virtual void forward(const Tables& plan, float* line, float* spare, Upcoming next) const = 0;
  virtual void inverse(const Tables& plan, float* line, float* spare, Upcoming next) const = 0;

  /// to = line * otf, or its conjugate; `adds` keeps what `to` held.
  virtual void multiply(const float* line, const float* otf, float* to, int length, bool conjugate,
                        bool adds) const = 0;

  /// to = line * weights, with one weight for each sample, or 1 without any.
  virtual void weigh(const float* line, std::int64_t pitch, const float* weights, float* to,
                     std::int64_t toPitch, int length, bool adds) const = 0;

  // Twice `lanes()` real rows, `pitch` floats apart, are the real and imaginary parts of a bundle.
  // Both are padded to a multiple of the lanes.
  virtual void rowsToLine(const float* rows, std::int64_t pitch, float* line, int length) const = 0;
  virtual void lineToRows(const float* line, float* rows, std::int64_t pitch, int length) const = 0;

  // The half spectra of those rows are bundles along y, whose lanes are neighbouring frequencies.
  // `pitch` floats lie between one bundle and the next. Splitting doubles them.
  virtual void splitSpectra(const Tables& plan, const float* line, float* spectra,
                            std::int64_t pitch) const = 0;
  virtual void joinSpectra(const Tables& plan, const float* spectra, std::int64_t pitch,
                           float* line) const = 0;

 protected:
  ~LineKernels() = default;
};

/// Each is compiled for its own generation of processors, and must not be asked for on an older
/// one.
const LineKernels& sse2LineKernels();
const LineKernels& avx2LineKernels();
const LineKernels& avx512LineKernels();

/// Those that this processor can run, the widest last.
std::vector<const LineKernels*> usableLineKernels();

const LineKernels& lineKernels();

}  // namespace limpid
