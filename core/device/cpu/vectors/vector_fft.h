#pragma once

#include "core/device/cpu/line_kernels.h"
#include "core/device/cpu/vectors/floats.h"

namespace limpid::vectors {

/// A stage of a decimation in frequency, or the inverse of one, over `length` samples.
template <int Width, int Sign, int Radix, bool IsLast>
[[gnu::flatten, gnu::noinline]] void runStage(const LinePlan::Stage& stage, Sample<Width>* line,
                                              std::ptrdiff_t length, Upcoming& upcoming) {
  // So that the next line has arrived after two stages.
  constexpr int kAsked = (Radix * Width + kFloatsInCacheLine - 1) / kFloatsInCacheLine;
  const std::ptrdiff_t stride = IsLast ? 1 : stage.stride;
  Upcoming next = upcoming;
  for (Sample<Width>* block = line; block < line + length; block += Radix * stride) {
    const fft::Complex* twiddles = stage.twiddles;
    for (Sample<Width>* first = block; first < block + stride; ++first, twiddles += Radix - 1) {
      Sample<Width> values[Radix];
      const auto twiddle = [&](auto i) {
        if constexpr (!IsLast && i > 0) {
          const fft::Complex factor = twiddles[i - 1];
          values[i] = values[i] * (Sign == fft::kForward ? factor : conjugate(factor));
        }
      };
      unroll<Radix>([&](auto i) {
        values[i] = first[i * stride];
        if constexpr (Sign == fft::kInverse) {
          twiddle(i);
        }
      });
      fft::transform<Sign>(values);
      unroll<Radix>([&](auto i) {
        if constexpr (Sign == fft::kForward) {
          twiddle(i);
        }
        first[i * stride] = values[i];
      });
      next.askFor(kAsked * kFloatsInCacheLine);
    }
  }
  upcoming = next;
}

template <int Width, int Sign>
void runStage(const LinePlan::Stage& stage, Sample<Width>* line, int length, Upcoming& next) {
  unroll<kLargestRadix + 1, 2>([&](auto radix) {
    if (radix == stage.radix) {
      (stage.stride == 1 ? runStage<Width, Sign, radix, true>
                         : runStage<Width, Sign, radix, false>)(stage, line, length, next);
    }
  });
}

/// The first of `count` stages splits the line into parts, each of which is then finished while it
/// is in the innermost cache.
template <int Width, int Sign>
void runStages(const LinePlan::Stage* stages, int count, Sample<Width>* line, int length,
               Upcoming& next) {
  constexpr int kCachedSamples = 16384 / sizeof(Sample<Width>);
  if (length <= kCachedSamples) {
    for (int i = 0; i < count; ++i) {
      runStage<Width, Sign>(stages[Sign == fft::kForward ? i : count - 1 - i], line, length, next);
    }
    return;
  }
  if constexpr (Sign == fft::kForward) {
    runStage<Width, Sign>(*stages, line, length, next);
  }
  for (int start = 0; start < length; start += stages->stride) {
    runStages<Width, Sign>(stages + 1, count - 1, line + start, stages->stride, next);
  }
  if constexpr (Sign == fft::kInverse) {
    runStage<Width, Sign>(*stages, line, length, next);
  }
}

template <int Width, int Sign>
void transformLine(const LinePlan::Tables& plan, Sample<Width>* line, Sample<Width>* spare,
                   Upcoming next) {
  if (plan.chirp == nullptr) {
    runStages<Width, Sign>(plan.stages, plan.stageCount, line, plan.stagedLength, next);
    return;
  }
  // The chirp is even, so the inverse only takes every factor's conjugate.
  const auto multiply = [](const Sample<Width>* from, const fft::Complex* factors,
                           Sample<Width>* to, int length) {
    for (int i = 0; i < length; ++i) {
      to[i] = from[i] * (Sign == fft::kForward ? factors[i] : conjugate(factors[i]));
    }
  };
  multiply(line, plan.chirp, spare, plan.length);
  for (int i = plan.length; i < plan.stagedLength; ++i) {
    spare[i] = Sample<Width>();
  }
  runStages<Width, fft::kForward>(plan.stages, plan.stageCount, spare, plan.stagedLength, next);
  multiply(spare, plan.chirpSpectrum, spare, plan.stagedLength);
  runStages<Width, fft::kInverse>(plan.stages, plan.stageCount, spare, plan.stagedLength, next);
  multiply(spare, plan.chirp, line, plan.length);
}

}  // namespace limpid::vectors
