#pragma once

#include "core/device/cpu/vectors/vector_fft.h"

namespace limpid::vectors {

template <int Width>
class Kernels final : public LineKernels {
 public:
  explicit constexpr Kernels(const char* name) : name_(name) {}

  int lanes() const override { return Width; }
  const char* name() const override { return name_; }

  void forward(const Tables& plan, float* line, float* spare, Upcoming next) const override {
    transformLine<Width, fft::kForward>(plan, samples(line), samples(spare), next);
  }

  void inverse(const Tables& plan, float* line, float* spare, Upcoming next) const override {
    transformLine<Width, fft::kInverse>(plan, samples(line), samples(spare), next);
  }

  void multiply(const float* line, const float* otf, float* to, int length, bool conjugate,
                bool adds) const override {
    for (int i = 0; i < length; ++i) {
      const Sample<Width>& gain = samples(otf)[i];
      const Sample<Width> product = samples(line)[i] * (conjugate ? fft::conjugate(gain) : gain);
      samples(to)[i] = adds ? samples(to)[i] + product : product;
    }
  }

  void weigh(const float* line, std::int64_t pitch, const float* weights, float* to,
             std::int64_t toPitch, int length, bool adds) const override {
    for (int i = 0; i < length; ++i, line += pitch, to += toPitch) {
      const Sample<Width> term = weights != nullptr ? *samples(line) * weights[i] : *samples(line);
      *samples(to) = adds ? *samples(to) + term : term;
    }
  }

  [[gnu::flatten]] void rowsToLine(const float* rows, std::int64_t pitch, float* line,
                                   int length) const override {
    for (std::ptrdiff_t x = 0; x < length; x += Width) {
      unroll<2>([&](auto part) {
        turn(rows + part * Width * pitch + x, pitch, line + x * kSampleFloats + part * Width,
             kSampleFloats);
      });
    }
  }

  [[gnu::flatten]] void lineToRows(const float* line, float* rows, std::int64_t pitch,
                                   int length) const override {
    for (std::ptrdiff_t x = 0; x < length; x += Width) {
      unroll<2>([&](auto part) {
        turn(line + x * kSampleFloats + part * Width, kSampleFloats,
             rows + part * Width * pitch + x, pitch);
      });
    }
  }

  [[gnu::flatten]] void splitSpectra(const Tables& plan, const float* line, float* spectra,
                                     std::int64_t pitch) const override {
    for (int first = 0; 2 * first <= plan.length; first += Width, spectra += pitch) {
      Floats<Width> parts[4][Width];
      forEachMirrored(plan, first, [&](auto i, int place, int mirror) {
        const Sample<Width>& p = samples(line)[place];
        const Sample<Width>& q = samples(line)[mirror];
        parts[0][i] = p.re + q.re;
        parts[1][i] = p.im - q.im;
        parts[2][i] = p.im + q.im;
        parts[3][i] = q.re - p.re;
      });
      for (int part = 0; part < 4; ++part) {
        turn(reinterpret_cast<float*>(parts[part]), Width, spectra + offsetOfPart(part),
             kSampleFloats);
      }
    }
  }

  [[gnu::flatten]] void joinSpectra(const Tables& plan, const float* spectra, std::int64_t pitch,
                                    float* line) const override {
    for (int first = 0; 2 * first <= plan.length; first += Width, spectra += pitch) {
      Floats<Width> parts[4][Width];
      for (int part = 0; part < 4; ++part) {
        turn(spectra + offsetOfPart(part), kSampleFloats, reinterpret_cast<float*>(parts[part]),
             Width);
      }
      forEachMirrored(plan, first, [&](auto i, int place, int mirror) {
        samples(line)[mirror] = {parts[0][i] + parts[3][i], parts[2][i] - parts[1][i]};
        samples(line)[place] = {parts[0][i] - parts[3][i], parts[2][i] + parts[1][i]};
      });
    }
  }

 private:
  static constexpr std::ptrdiff_t kSampleFloats = std::ptrdiff_t{2} * Width;

  static Sample<Width>* samples(float* line) { return reinterpret_cast<Sample<Width>*>(line); }
  static const Sample<Width>* samples(const float* line) {
    return reinterpret_cast<const Sample<Width>*>(line);
  }

  /// The real and the imaginary parts of the first rows' spectra, and then of the other rows'.
  static std::ptrdiff_t offsetOfPart(std::ptrdiff_t part) {
    return (part / 2 * kSampleFloats + part % 2) * Width;
  }

  /// Transposes a square of floats.
  static void turn(const float* from, std::int64_t pitch, float* to, std::int64_t toPitch) {
    Floats<Width> rows[Width];
    unroll<Width>(
        [&](auto i) { rows[i] = *reinterpret_cast<const Floats<Width>*>(from + i * pitch); });
    transpose<Width>(rows);
    unroll<Width>([&](auto i) { *reinterpret_cast<Floats<Width>*>(to + i * toPitch) = rows[i]; });
  }

  /// Lanes beyond the highest frequency repeat it.
  static void forEachMirrored(const Tables& plan, int first, const auto& use) {
    for (int i = 0; i < Width; ++i) {
      const int frequency = smaller(first + i, plan.length / 2);
      use(i, plan.places[frequency], plan.places[frequency == 0 ? 0 : plan.length - frequency]);
    }
  }

  const char* name_;
};

}  // namespace limpid::vectors
