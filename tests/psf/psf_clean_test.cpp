#include <QTest>
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/volumes.h"

using namespace limpid;
using namespace limpid::test;

namespace {

bool isOnlyNormalised(const Volume& psf) {
  const PreparedPsf prepared = prepare(psf);
  const std::size_t trims = mentions(prepared, "still held under 0.01 %") ? 1 : 0;
  return prepared.notes.size() == trims && !warns(normalisePsf(psf)) &&
         kernelError(prepared.kernel, psf) < 1e-5;
}

Volume constant(Index3 extent, double value) {
  return makeVolume(extent, [&](Index3) { return value; });
}

bool bothRefuse(const Volume& psf, std::string_view words) {
  return errorOf([&] { normalisePsf(psf); }).find(words) != std::string::npos &&
         errorOf([&] { prepare(psf); }).find(words) != std::string::npos;
}

}  // namespace

class PsfCleanTest : public QObject {
  Q_OBJECT

 private slots:
  void diffractionModelsAreUnchanged() {
    for (const Index3 extent : {Index3{41, 41, 31}, {64, 64, 32}, {15, 15, 9}, {33, 33, 101}}) {
      QVERIFY(isOnlyNormalised(widefieldPsf(extent)));
      QVERIFY(isOnlyNormalised(confocalPsf(extent)));
    }
  }

  void roundingToIntegersIsNotNoise() {
    const Volume model = widefieldPsf({65, 65, 31});
    for (const double top : {255, 4095, 65535}) {
      QVERIFY(isOnlyNormalised(
          changed(model, [&](Index3, double value) { return std::round(top * value); })));
    }
  }

  void gaussiansAreUnchanged() {
    for (const std::int64_t side : {3, 8, 11, 20, 51}) {
      for (const double sigma : {0.3, 1.0, 2.0, 4.0, 10.0}) {
        QVERIFY2(isOnlyNormalised(gaussianPsf({side, side, side}, {sigma, sigma, 1.5 * sigma})),
                 qPrintable(QString("side %1, sigma %2").arg(side).arg(sigma)));
      }
    }
  }

  void boxesAndPointsAreUnchanged() {
    for (const std::int64_t side : {1, 3, 4, 9, 21}) {
      QVERIFY(isOnlyNormalised(constant({side, side, side}, 7)));
      const Volume point = gaussianPsf({side, side, side}, {0.01, 0.01, 0.01});
      QVERIFY(isOnlyNormalised(point));
      QCOMPARE(prepare(point).kernel.extent(), (Index3{1, 1, 1}));
    }
  }

  void trueZerosAreNotTakenForFill() {
    for (const Volume& model : {widefieldPsf({15, 15, 9}), widefieldPsf({41, 41, 31}),
                                gaussianPsf({11, 11, 11}, {3, 3, 3}), constant({9, 9, 9}, 7)}) {
      for (const double cut : {0.0, 0.001, 0.1}) {
        const Volume psf = padded(
            changed(model, [&](Index3, double value) { return value < cut ? 0 : value; }), 6);
        QVERIFY(isOnlyNormalised(psf));
      }
    }
  }

  void aPeakOffTheMiddleIsPointedOutIfItStays() {
    const Vector3 sigma{2, 2, 2};
    QVERIFY(warnsOf(normalisePsf(gaussianVolume({21, 21, 21}, {10, 7, 10}, sigma)), " -3.0 and "));
    QVERIFY(!warns(normalisePsf(gaussianVolume({20, 20, 20}, {9.5, 9.5, 9.5}, sigma))));
    const Volume wrapped = crop(gaussianPsf({20, 20, 20}, sigma), {{10, 10, 10}, {20, 20, 20}});
    QVERIFY(warnsOf(normalisePsf(wrapped), "wrapped"));
  }

  void aSpecimenIsPointedOut() {
    const Volume threads =
        changed(gaussianPsf({48, 48, 24}, {20, 20, 6}),
                [](Index3 at, double value) { return value * (1.5 + std::cos(at.x)); });
    QVERIFY(warnsOf(prepare(threads), "swapped") && warnsOf(normalisePsf(threads), "swapped"));
  }

  void normalisingNeitherMovesNorTrims() {
    Volume psf({4, 1, 1}, SampleType::Int16, {0.1, {}, 0.3});
    std::ranges::copy(std::array<std::int16_t, 4>{300, 100, -5, 0},
                      psf.voxels<std::int16_t>().begin());
    const PreparedPsf prepared = normalisePsf(psf);
    QVERIFY(std::ranges::equal(prepared.kernel.voxels(), std::array{0.75F, 0.25F, 0.0F, 0.0F}));
    QCOMPARE(prepared.kernel.voxelSize(), psf.voxelSize());
    QVERIFY(warnsOf(prepared, "negative in 1 "));
  }

  void emptyPsfsAreRefused() {
    for (const Index3 extent : {Index3{1, 1, 1}, {16, 16, 16}}) {
      QVERIFY(bothRefuse(constant(extent, 0), "empty"));
      QVERIFY(bothRefuse(constant(extent, -3), "empty"));
    }
  }

  void voxelsThatAreNotFiniteAreRefused() {
    using Limits = std::numeric_limits<float>;
    for (const float value : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
      Volume psf = gaussianPsf({9, 9, 9}, {1, 1, 1});
      psf[{1, 2, 3}] = value;
      QVERIFY(bothRefuse(psf, "has no finite value in 1 "));
    }
  }

  void anyInputGivesAValidKernelOrIsCalledEmpty() {
    std::mt19937 random(5);
    const auto side = [&] { return static_cast<std::int64_t>(1 + random() % 18); };
    const auto length = [&] { return 0.05 + 0.01 * (random() % 20); };
    for (unsigned trial = 0; trial < 400; ++trial) {
      const Index3 extent{side(), side(), side()};
      const Volume noise = randomVolume(extent, trial, trial % 2 == 0 ? -0.2 : 3, 3.5);
      Volume psf =
          changed(gaussianVolume(extent, {side() / 2.0, side() / 2.0, side() / 2.0}, {1, 2, 1.5}),
                  [&](Index3 at, double value) { return 500 * value + trial % 3 * noise[at]; });
      psf.setVoxelSize({length(), length(), length()});
      const Index3 stack{side(), side(), side()};
      Volume kernel;
      const std::string refusal =
          errorOf([&] { kernel = preparePsf(psf, stack, {0.1, 0.1, 0.2}).kernel; });
      if (!refusal.empty()) {
        QVERIFY2(refusal.starts_with("The PSF is empty") && maximum(psf) < 100, refusal.c_str());
        continue;
      }
      QCOMPARE_LT(std::abs(sum(kernel) - 1), 1e-5);
      QCOMPARE_GE(std::ranges::min(kernel.voxels()), 0.0F);
      QVERIFY(kernel.extent().x < 2 * stack.x && kernel.extent().y < 2 * stack.y);
    }
  }
};

QTEST_APPLESS_MAIN(PsfCleanTest)
#include "psf_clean_test.moc"
