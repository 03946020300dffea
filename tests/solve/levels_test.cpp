#include "core/solve/levels.h"

#include <QTest>
#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

/// Poisson counts of a blob on `background` photons, plus a camera's offset.
Volume cameraStack(double background, int offset) {
  const Index3 extent{128, 128, 32};
  const Volume blob = gaussianVolume(extent, {64, 64, 16}, {12, 12, 5});
  std::mt19937 random(5);
  Volume stack(extent, SampleType::UInt16);
  std::ranges::transform(blob.voxels(), stack.voxels<std::uint16_t>().begin(), [&](float light) {
    return offset + std::poisson_distribution<>(background + 300 * light + 1e-9)(random);
  });
  return stack;
}

}  // namespace

class LevelsTest : public QObject {
  Q_OBJECT

 private slots:
  void estimatedBackgroundErrsSlightlyLow() {
    const double estimate = measureLevels(cameraStack(20, 100), {}).background;
    QCOMPARE_LE(estimate, 120);
    QCOMPARE_GT(estimate, 119);
  }

  void photonCountsWithTrueZeroHaveNoBackground() {
    QCOMPARE(measureLevels(cameraStack(0, 0), {}).background, 0.0);
  }

  void aSampleThatFillsTheFieldMakesTheEstimateDoubtful() {
    QVERIFY(!measureLevels(cameraStack(20, 100), {}).backgroundIsDoubtful);
    const Volume tissue = makeVolume({128, 128, 32}, [](Index3 at) {
      return 1000 + 100 * std::sin(at.x / 17.0) * std::cos(at.y / 23.0 + at.z / 9.0);
    });
    QVERIFY(measureLevels(tissue, {}).backgroundIsDoubtful);
    QVERIFY(!measureLevels(tissue, 100).backgroundIsDoubtful);
  }

  void tellsPaddingFromMeasuredZeros() {
    QCOMPARE(measureLevels(cameraStack(0.5, 0), {}).filledVoxels, 0);
    Volume padded = cameraStack(20, 100);
    std::fill_n(padded.voxels<std::uint16_t>().begin(), 128 * 128, 0);
    QCOMPARE(measureLevels(padded, {}).filledVoxels, 128 * 128);
  }

  void findsClippingAtAnyValueInAnyType() {
    Volume stack = toFloat(cameraStack(20, 100));
    QVERIFY(!measureLevels(stack, {}).saturation);
    std::fill_n(stack.voxels().begin(), 12, 65520.0F);
    QCOMPARE(measureLevels(stack, {}).saturation, 65520.0);
    QCOMPARE(measureLevels(stack, {}).saturatedVoxels, 12);
  }

  void scaleIsTheMeanAboveTheBackgroundInAnyType() {
    const Volume stack = cameraStack(20, 100);
    const double expected =
        sum(makeVolume(stack.extent(),
                       [&](Index3 at) { return std::max(stack.valueAt(at) - 118.5, 0.0); })) /
        voxelCount(stack.extent());
    QCOMPARE(measureLevels(stack, 118.5).scale, expected);
    QCOMPARE(measureLevels(toFloat(stack), 118.5).scale, expected);
    QCOMPARE(measureLevels(toFloat(stack), {}).background, measureLevels(stack, {}).background);
  }

  void nothingAboveTheBackgroundIsNoticed() {
    const Levels levels = measureLevels(cameraStack(20, 100), 1e9);
    QVERIFY(!levels.hasSignal);
    QCOMPARE(levels.scale, 1.0);
  }

  void countsBadVoxelsAndMeasuresWithoutThem() {
    Volume stack = makeVolume({10, 10, 1}, [](Index3) { return 7; });
    stack[{0, 0, 0}] = NAN;
    stack[{1, 0, 0}] = -INFINITY;
    QCOMPARE(measureLevels(stack, {}).background, 7.0);
    QCOMPARE(measureLevels(stack, 2).scale, 5.0);
    stack[{2, 0, 0}] = -1;
    QCOMPARE(measureLevels(stack, 2).nonFiniteVoxels, 2);
    QCOMPARE(measureLevels(stack, 2).negativeVoxels, 1);
  }

  void findsTheCeilingOfTwelveAndSixteenBits() {
    Volume stack = cameraStack(20, 100);
    const auto voxels = stack.voxels<std::uint16_t>();
    voxels[0] = 4095;
    QVERIFY(!measureLevels(stack, {}).saturation);
    voxels[1] = 4095;
    QCOMPARE(measureLevels(stack, {}).saturation, 4095.0);
    QCOMPARE(measureLevels(stack, {}).saturatedVoxels, 2);
    voxels[2] = 65535;
    QCOMPARE(measureLevels(stack, {}).saturation, 65535.0);
    QCOMPARE(measureLevels(stack, {}).saturatedVoxels, 1);
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::LevelsTest)
#include "levels_test.moc"
