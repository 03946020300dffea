#include "core/device/cpu/line_plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/platform.h"
#include "core/device/cpu/line_kernels.h"
#include "core/device/fft_sizes.h"

namespace limpid {
namespace {

/// exp(-2 pi i part / whole)
fft::Complex turnedBack(std::int64_t part, std::int64_t whole) {
  const double angle = -2 * std::numbers::pi * (part % whole) / whole;
  return {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
}

/// As few as there can be, and otherwise as alike. The largest is last, where it needs no twiddles.
std::vector<int> radicesOf(int length, int largest = kLargestRadix) {
  std::vector<int> best;
  for (int radix = 2; radix <= largest; ++radix) {
    if (length % radix == 0) {
      std::vector<int> radices = radicesOf(length / radix, radix);
      if (radix == length || !radices.empty()) {
        radices.push_back(radix);
        best = best.empty() || radices.size() < best.size() ? radices : best;
      }
    }
  }
  return best;
}

}  // namespace

LinePlan::LinePlan(std::int64_t length) {
  const bool isSmooth = fastFftLength(length, {}) == length;
  tables_.length = static_cast<int>(length);
  planStages(static_cast<int>(isSmooth ? length : fastFftLength(2 * length - 1, kCpuFactorCosts)));
  if (!isSmooth) {
    planChirp(tables_.length);
  }
  tables_.places = places_.data();
}

void LinePlan::planStages(int length) {
  twiddles_.reserve(length);
  places_.assign(length, 0);
  int span = length;
  for (const int radix : radicesOf(length)) {
    const int stride = span / radix;
    stages_.push_back({radix, stride, twiddles_.data() + twiddles_.size()});
    for (int butterfly = 0; butterfly < stride; ++butterfly) {
      for (int output = 1; output < radix; ++output) {
        twiddles_.push_back(turnedBack(std::int64_t{butterfly} * output, span));
      }
    }
    for (int frequency = 0; frequency < length; ++frequency) {
      places_[frequency] += frequency / (length / span) % radix * stride;
    }
    span = stride;
  }
  tables_.stagedLength = length;
  tables_.stageCount = static_cast<int>(stages_.size());
  tables_.stages = stages_.data();
}

void LinePlan::planChirp(int length) {
  const int padded = tables_.stagedLength;
  const LineKernels& kernels = lineKernels();
  const std::int64_t lanes = kernels.lanes();
  const HostMemory memory = allocateHostMemory(8 * lanes * padded);
  auto* line = reinterpret_cast<float*>(memory.get());
  std::fill_n(line, 2 * lanes * padded, 0.0F);
  for (std::int64_t j = 0; j < length; ++j) {
    chirp_.push_back(turnedBack(j * j, 2 * std::int64_t{length}));
    for (const std::int64_t at : {j, (padded - j) % padded}) {
      line[2 * lanes * at] = chirp_.back().re / padded;
      line[2 * lanes * at + lanes] = -chirp_.back().im / padded;
    }
  }
  kernels.forward(tables_, line, nullptr, {});
  for (std::int64_t at = 0; at < padded; ++at) {
    chirpSpectrum_.push_back({line[2 * lanes * at], line[2 * lanes * at + lanes]});
  }
  places_.resize(length);
  std::iota(places_.begin(), places_.end(), 0);
  tables_.chirp = chirp_.data();
  tables_.chirpSpectrum = chirpSpectrum_.data();
}

}  // namespace limpid
