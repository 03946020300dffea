// The CPU's transforms, with every width of vector that this processor has.

#include <QTest>
#include <complex>

#include "core/device/cpu/cpu_convolver.h"
#include "core/device/cpu/line_bundle.h"
#include "tests/support/solving.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

using Exact = std::complex<double>;

/// By the definition. `lines` holds (re, im) along x, samples along y and lines along z.
Exact frequencyOf(const Volume& lines, std::int64_t line, std::int64_t frequency, int sign) {
  const std::int64_t length = lines.extent().y;
  Exact sum;
  for (std::int64_t j = 0; j < length; ++j) {
    sum += Exact(lines.valueAt({0, j, line}), lines.valueAt({1, j, line})) *
           std::polar(1.0, sign * 2 * std::numbers::pi * (j * frequency % length) / length);
  }
  return sum;
}

template <int Sign, int N>
double butterflyError() {
  const Volume input = randomVolume({2, N, 1}, N);
  fft::Complex values[N];
  for (int j = 0; j < N; ++j) {
    values[j] = {input[{0, j, 0}], input[{1, j, 0}]};
  }
  fft::transform<Sign>(values);
  double worst = 0;
  for (int k = 0; k < N; ++k) {
    worst = std::max(worst,
                     std::abs(frequencyOf(input, 0, k, Sign) - Exact(values[k].re, values[k].im)));
  }
  return worst;
}

template <int... N>
double worstButterflyError() {
  return std::max({butterflyError<fft::kForward, N>()..., butterflyError<fft::kInverse, N>()...});
}

/// By direct summation, around the faces.
Volume convolvedAround(const Volume& signal, const Volume& kernel, Index3 centre, bool adjoint) {
  const Index3 grid = signal.extent();
  return makeVolume(grid, [&](Index3 at) {
    double sum = 0;
    forEachIndex(kernel.extent(), [&](Index3 tap) {
      const Index3 from = adjoint ? at + tap - centre : at - tap + centre;
      sum += kernel.valueAt(tap) *
             signal.valueAt(
                 {wrapIndex(from.x, grid.x), wrapIndex(from.y, grid.y), wrapIndex(from.z, grid.z)});
    });
    return sum;
  });
}

}  // namespace

class TransformTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    for (const LineKernels* kernels : usableLineKernels()) {
      qInfo("This processor has %s.", kernels->name());
    }
  }

  void butterfliesAreFourierTransforms() {
    QCOMPARE_LT((worstButterflyError<3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 16, 20>()), 5e-6);
  }

  void linesOfAnyLengthMatchTheDefinition() {
    constexpr std::int64_t kLines = 19;
    std::vector<std::int64_t> lengths{210, 343, 512, 625, 1009, 2304, 4099, 4480};
    for (std::int64_t length = 1; length <= 130; ++length) {
      lengths.push_back(length);
    }
    for (const std::int64_t length : lengths) {
      const LinePlan plan(length);
      const Volume lines = randomVolume({2, length, kLines}, length, -1, 1);
      for (const LineKernels* kernels : usableLineKernels()) {
        for (const int sign : {-1, 1}) {
          double worst = 0;
          LineBundle(plan, *kernels)
              .transform(
                  sign < 0, kLines,
                  [&](std::int64_t line, std::int64_t j) {
                    return std::complex<float>(lines.valueAt({0, j, line}),
                                               lines.valueAt({1, j, line}));
                  },
                  [&](std::int64_t line, std::int64_t k, std::complex<float> value) {
                    if (const std::int64_t every =
                            std::max<std::int64_t>(length * length / 3000, kLines);
                        (k * kLines + line) % (every + 1) == 0) {
                      const double error =
                          std::abs(frequencyOf(lines, line, k, sign) - Exact(value));
                      worst = error <= worst ? worst : error;
                    }
                  });
          QVERIFY2(
              worst < 1e-6 * std::sqrt(length),
              qPrintable(QString("%1 with %2: %3").arg(length).arg(kernels->name()).arg(worst)));
        }
      }
    }
  }

  void convolutionsMatchDirectSums() {
    const Volume kernel = lopsidedPsf({3, 2, 2});
    for (const Index3 grid :
         {Index3{3, 2, 2}, {16, 32, 4}, {33, 35, 11}, {22, 300, 3}, {70, 5, 26}}) {
      const Volume signal = randomVolume(grid, 5);
      const Index3 centre{2, 0, 1};
      for (const bool adjoint : {false, true}) {
        const Volume expected = convolvedAround(signal, kernel, centre, adjoint);
        for (const LineKernels* kernels : usableLineKernels()) {
          const auto convolver = makeCpuConvolver(grid, {&kernel, 1}, centre, *kernels);
          const auto direction = adjoint ? Pass::Input::BackProjected : Pass::Input::Blurred;
          // An overflow must leave nothing behind for the next solve.
          convolve(*convolver, makeVolume(grid, [](Index3) { return INFINITY; }), direction);
          QCOMPARE_LT(relativeError(convolve(*convolver, signal, direction), expected), 1e-6);
        }
      }
    }
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::TransformTest)
#include "transform_test.moc"
