#pragma once

// What each fused kernel is asked to do. The spectrum is [z][y][grid.x / 2] and changes in place.

#include "core/device/convolver.h"
#include "gpu/fused/stages.h"

namespace limpid::fused {

struct Lines {
  Complex* spectrum = nullptr;
  const Complex* twiddles = nullptr;
  Int3 grid;
};

/// Along x: inverse, a step, forward. The steps of an iteration are fused in; any other runs on
/// real rows, between a Store and a FromVoxels.
struct RowJob {
  enum class Mode { Ratio, Update, Store, FromVoxels };

  Lines lines;
  Rows rows;
  bool hasInput = true;
  bool hasOutput = true;
  Mode mode = Mode::Store;
  formulas::Ratio ratio;
  formulas::Update update;
  formulas::Store store;
  Fraction<double>* sums = nullptr;
};

/// Along y, on the first `rows.z` planes. Rows beyond `rows.y` are zero going forward, and dropped
/// coming back.
struct ColumnJob {
  Lines lines;
  Rows rows;
  bool inverse = false;
};

/// Along z: forward, times the OTF, inverse. A PSF has few planes, so transforming them again here
/// costs less than reading a whole OTF would.
struct DepthJob {
  Lines lines;
  int planesIn = 0;
  int planesOut = 0;
  const Complex* kernel = nullptr;  ///< Its planes, transformed along x and y.
  int kernelPlanes = 0;
  int kernelCentre = 0;
  bool adjoint = false;
  int kernels = 1;  ///< Their planes follow each other.
  const float* weights = nullptr;
};

}  // namespace limpid::fused
