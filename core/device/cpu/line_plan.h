#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/device/formulas/butterflies.h"

namespace limpid {

/// How lines of one length are transformed, in place. Frequencies are never sorted: a forward
/// transform leaves each at its place(), and the inverse expects it there.
class LinePlan {
 public:
  struct Stage {
    int radix = 0;
    int stride = 0;                          ///< Between the samples of a butterfly.
    const fft::Complex* twiddles = nullptr;  ///< As [butterfly][output - 1].
  };

  /// Plain data, for code that is compiled for newer processors than the rest.
  struct Tables {
    int length = 0;
    const int* places = nullptr;
    int stageCount = 0;
    const Stage* stages = nullptr;

    // A length with a prime factor above 7 is transformed as a convolution with a chirp
    // (Bluestein). The stages are then those of that convolution's length.
    int stagedLength = 0;
    const fft::Complex* chirp = nullptr;
    const fft::Complex* chirpSpectrum = nullptr;
  };

  explicit LinePlan(std::int64_t length);
  LinePlan(const LinePlan&) = delete;
  LinePlan& operator=(const LinePlan&) = delete;

  const Tables& tables() const { return tables_; }
  int place(std::int64_t frequency) const { return places_[frequency]; }

  /// The samples of working memory that a transform needs.
  std::int64_t spareLength() const { return chirp_.empty() ? 0 : tables_.stagedLength; }

 private:
  void planStages(int length);
  void planChirp(int length);

  std::vector<Stage> stages_;
  std::vector<fft::Complex> twiddles_;
  std::vector<int> places_;
  std::vector<fft::Complex> chirp_;
  std::vector<fft::Complex> chirpSpectrum_;
  Tables tables_;
};

}  // namespace limpid
