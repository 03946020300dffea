#include <fmt/format.h>
#include <QTest>

#include <cmath>
#include <random>

#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/volumes.h"

using namespace limpid;
using namespace limpid::test;

namespace {

/// Along Z, a Gaussian with a standard deviation of 0.6 um.
PreparedPsf prepareWithPlanes(double psfStep, double stackStep) {
  Volume psf = gaussianPsf({21, 21, 81}, {2, 2, 0.6 / psfStep});
  psf.setVoxelSize({0.1, 0.1, psfStep});
  return preparePsf(psf, kLargeStack, {0.1, 0.1, stackStep});
}

}  // namespace

class PsfGeometryTest : public QObject {
  Q_OBJECT

 private slots:
  void oddAndEvenGridsAgree() {
    const Vector3 sigma{2, 2, 3};
    const PreparedPsf even = prepare(gaussianVolume({50, 50, 51}, {24.5, 24.5, 25}, sigma));
    QVERIFY(mentions(even, "moving it 0.50, 0.50 and 0.00 voxels"));
    QCOMPARE_LT(offCentre(even.kernel), 0.005);
    QCOMPARE_LT(kernelError(even.kernel, gaussianPsf({51, 51, 51}, sigma)), 0.01);
  }

  void centringNeitherBiasesNorBlurs() {
    std::mt19937 random(2);
    std::uniform_real_distribution<double> place(14, 26);
    std::uniform_real_distribution<double> width(1, 3);
    for (int trial = 0; trial < 25; ++trial) {
      const Vector3 sigma{width(random), width(random), width(random)};
      const Vector3 centre{place(random), place(random), place(random)};
      const Volume kernel = prepare(gaussianVolume({40, 41, 42}, centre, sigma)).kernel;
      QCOMPARE_LT(offCentre(kernel), 0.05);
      for (const int axis : kAxes) {
        // Linear interpolation would add up to 12 %.
        QCOMPARE_LT(std::abs(widthOf(kernel, axis) / sigma[axis] - 1), 0.025);
      }
    }
  }

  void centringLosesNoLightOffTheEdge() {
    const Volume whole = widefieldPsf({61, 41, 31});
    const Volume kernel = prepare(crop(whole, {{20, 0, 0}, {41, 41, 31}})).kernel;
    const Volume expected =
        changed(whole, [](Index3 at, double value) { return at.x < 20 ? 0 : value; });
    QCOMPARE_LT(kernelError(kernel, expected), 1e-5);
  }

  void skewedAndHollowPsfsAreCentredOnTheirSymmetry() {
    const auto skewed = [](double x, double y, double z) {
      return std::exp(-(std::pow(x - 3 * z, 2) + y * y + z * z / 3) / 4.5);
    };
    const auto doughnut = [](double x, double y, double z) {
      return (x * x + y * y) * std::exp(-(x * x + y * y + z * z) / 12);
    };
    for (const auto shape : {+skewed, +doughnut}) {
      const Volume psf = makeVolume(
          {90, 40, 40}, [&](Index3 at) { return shape(at.x - 40.3, at.y - 22.6, at.z - 18.4); });
      QCOMPARE_LT(offCentre(prepare(psf).kernel), 0.03);
    }
  }

  void aPeakAtTheEdgeIsPointedOut() {
    const Volume psf = gaussianPsf({32, 32, 32}, {2, 2, 2});
    QVERIFY(warnsOf(prepare(crop(psf, {{16, 16, 16}, {32, 32, 32}})), "edge"));
    QVERIFY(warnsOf(prepare(crop(psf, {{0, 0, 16}, {32, 32, 16}})), "edge"));
  }

  void finerPlanesAreSummedByArea() {
    const PreparedPsf prepared = prepareWithPlanes(0.1, 0.3);
    const Volume fine = gaussianPsf({21, 21, 81}, {2, 2, 6});
    const Volume binned = makeVolume({21, 21, 27}, [&](Index3 at) {
      return fine[{at.x, at.y, 3 * at.z}] + fine[{at.x, at.y, 3 * at.z + 1}] +
             fine[{at.x, at.y, 3 * at.z + 2}];
    });
    QCOMPARE_LT(kernelError(prepared.kernel, binned), 1e-5);
    QCOMPARE(prepared.kernel.voxelSize().z, 0.3);
    QVERIFY(mentions(prepared, "Resampled") && !warns(prepared));
  }

  void resamplingKeepsThePhysicalWidth() {
    for (const auto& [from, to] : {std::pair{0.1, 0.17}, {0.1, 0.102}, {0.25, 0.2}, {0.3, 0.1}}) {
      const PreparedPsf prepared = prepareWithPlanes(from, to);
      // A voxel of side d adds d^2 / 12 to the variance of what it collects.
      const double expected = std::sqrt(0.36 + (to * to - from * from) / 12);
      QCOMPARE_LT(std::abs(widthOf(prepared.kernel, 2) * to / expected - 1), 0.005);
      QCOMPARE_LT(offCentre(prepared.kernel), 1e-3);
      QCOMPARE(warnsOf(prepared, "3.0 times as long"), from == 0.3);
    }
    QVERIFY(!mentions(prepareWithPlanes(0.1, 0.1005), "Resampled"));
  }

  void aPlaceholderVoxelSizeIsPointedOut() {
    Volume psf = widefieldPsf({41, 41, 31});
    psf.setVoxelSize({0.08, 0.08, 0.16});
    QVERIFY(warnsOf(preparePsf(psf, kLargeStack, {1, 1, 1}), "12.5 times as wide"));
    QVERIFY(!warns(preparePsf(psf, kLargeStack, {0.24, 0.24, 1})));
  }

  void aMissingVoxelSizeIsPointedOut() {
    const VoxelSize stated{0.1, 0.1, 0.3};
    Volume psf = gaussianPsf({9, 9, 9}, {2, 2, 2});
    for (const auto& [own, stack] :
         {std::pair{VoxelSize{}, stated}, {stated, {}}, {{0.1, 0.1, {}}, stated}, {{}, {}}}) {
      psf.setVoxelSize(own);
      const PreparedPsf prepared = preparePsf(psf, kLargeStack, stack);
      QVERIFY(warnsOf(prepared, "sampled like the stack"));
      QCOMPARE(prepared.notes.front().topic, Note::Topic::VoxelSize);
      QCOMPARE_LT(kernelError(prepared.kernel, psf), 1e-6);
    }
  }

  void absurdVoxelSizesAreRefused() {
    Volume psf = gaussianPsf({64, 64, 64}, {12, 12, 12});
    for (const double side : {100.0, 1e-4, 0.0, -0.1, std::nan("")}) {
      psf.setVoxelSize({side, side, side});
      QVERIFY(errorOf([&] { preparePsf(psf, kLargeStack, {0.1, 0.1, 0.1}); }).ends_with("units."));
    }
    psf.setVoxelSize({1.5, 1.5, 1.5});
    QVERIFY(
        errorOf([&] { preparePsf(psf, kLargeStack, {0.1, 0.1, 0.1}); }).ends_with("crop the PSF."));
  }

  void aPsfWiderThanTheStackIsTrimmedWithItsLoss() {
    const Volume psf = gaussianPsf({480, 480, 8}, {60, 60, 2});
    for (const std::int64_t width : {128, 64}) {
      const PreparedPsf prepared = prepare(psf, {width, width, 4});
      const double lost = 1 - std::pow(std::erf((width - 0.5) / (60 * std::sqrt(2))), 2);
      QCOMPARE(prepared.kernel.extent(), (Index3{2 * width - 1, 2 * width - 1, 8}));
      QVERIFY(warnsOf(prepared, fmt::format("held {}", static_cast<int>(100 * lost))));
    }
    const PreparedPsf roomy = prepare(psf, {200, 200, 4});
    QVERIFY(mentions(roomy, "399 x 399 x 8") && !warns(roomy));
  }

  void aSinglePlaneTakesTheFocalPlane() {
    Volume psf = crop(widefieldPsf({41, 41, 31}), {{}, {41, 41, 24}});
    psf.setVoxelSize({0.08, 0.08, 0.16});
    const PreparedPsf prepared = preparePsf(psf, {64, 64, 1}, {0.08, 0.08, {}});
    QCOMPARE_LT(kernelError(prepared.kernel, widefieldPsf({41, 41, 1})), 1e-5);
    QVERIFY(mentions(prepared, "focal plane") && !warns(prepared));
  }

  void aFlatPsfForADeepStackIsPointedOut() {
    const Volume psf = widefieldPsf({41, 41, 1});
    QVERIFY(warnsOf(prepare(psf), "blur along Z"));
    QVERIFY(prepare(psf, {64, 64, 1}).notes.empty());
  }
};

QTEST_APPLESS_MAIN(PsfGeometryTest)
#include "psf_geometry_test.moc"
