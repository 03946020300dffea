#include <QTest>
#include <algorithm>
#include <cmath>

#include "core/base/observer.h"
#include "core/psf/light.h"
#include "core/psf/prepare.h"
#include "core/sample/sample.h"
#include "tests/support/volumes.h"

using namespace limpid;

class SampleTest : public QObject {
  Q_OBJECT

  Sample sample_ = makeSample();

  /// The photons expected at `at`, by direct convolution.
  double blurredAt(Index3 at) const {
    double photons = 0;
    forEachIndex(sample_.psf.extent(), [&](Index3 tap) {
      const Index3 from = at + middleOf(sample_.psf.extent()) - tap;
      if (wholeBox(sample_.truth.extent()).contains(from)) {
        photons += sample_.truth[from] * sample_.psf[tap];
      }
    });
    return photons;
  }

 private slots:
  void isTheSameEachTime() {
    const Sample again = makeSample();
    QVERIFY(std::ranges::equal(again.stack.bytes(), sample_.stack.bytes()));
  }

  void theStackIsTheBlurredTruthWithPhotonNoise() {
    QCOMPARE(sample_.stack.type(), SampleType::UInt16);
    double errors = 0;
    double squares = 0;
    int count = 0;
    forEachIndex({20, 20, 6}, [&](Index3 step) {
      const Index3 at{20 + 8 * step.x, 20 + 8 * step.y, 12 + 5 * step.z};
      if (const double mean = blurredAt(at); mean > 5) {
        const double error = (sample_.stack.valueAt(at) - 100 - mean) / std::sqrt(mean);
        errors += error;
        squares += error * error;
        ++count;
      }
    });
    QCOMPARE_GT(count, 500);
    QCOMPARE_LT(std::abs(errors / count), 0.15);
    QCOMPARE_LT(std::abs(squares / count - 1), 0.2);
  }

  void thePsfNeedsNoPreparation() const {
    const PreparedPsf prepared =
        preparePsf(sample_.psf, sample_.stack.extent(), sample_.stack.voxelSize());
    QVERIFY(prepared.notes.empty());
    QCOMPARE_LT(test::relativeError(prepared.kernel, sample_.psf), 1e-5);
  }

  void eachCentralSliceShowsPlenty() const {
    const Box whole = wholeBox(sample_.truth.extent());
    for (const int axis : kAxes) {
      const Volume slice = crop(sample_.truth, sliceOf(whole, axis, whole.extent[axis] / 2));
      const auto lit =
          std::ranges::count_if(slice.voxels(), [](float value) { return value > 100; });
      QCOMPARE_GT(lit, voxelCount(slice.extent()) / 20);
    }
  }
};

QTEST_APPLESS_MAIN(SampleTest)
#include "sample_cell_test.moc"
