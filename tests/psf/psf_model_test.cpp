#include <QTest>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "core/psf/figures.h"
#include "core/psf/focus.h"
#include "core/psf/light.h"
#include "core/psf/model.h"
#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/volumes.h"

using namespace limpid;
using namespace limpid::test;

namespace {

using std::numbers::pi;
using Wave = std::complex<double>;

constexpr Optics kOil{.numericalAperture = 1.4,
                      .immersionIndex = 1.518,
                      .sampleIndex = 1.518,
                      .emission = 520,
                      .excitation = 488,
                      .sheetThickness = 1};

Optics as(Modality modality, Optics optics = kOil) {
  optics.modality = modality;
  return optics;
}

Optics inWater(double depth) {
  Optics optics = kOil;
  optics.sampleIndex = 1.333;
  optics.depth = depth;
  return optics;
}

/// Plane waves polarised along x and along y, added one by one over the whole pupil.
double intensityOfPlaneWaves(const Optics& optics, Vector3 at) {
  constexpr int kRings = 900;
  constexpr int kSpokes = 24;
  const double k = 2000 * pi / optics.emission;
  const double n1 = optics.immersionIndex;
  const double n2 = optics.sampleIndex;
  const double widest = std::asin(optics.numericalAperture / n1);
  std::array<Wave, 7> field;
  for (int ring = 0; ring < kRings; ++ring) {
    const auto [sin1, cos1] = std::pair(std::sin(widest * (ring + 0.5) / kRings),
                                        std::cos(widest * (ring + 0.5) / kRings));
    const auto cosineIn = [&](double n) { return std::sqrt(Wave(1 - std::pow(n1 * sin1 / n, 2))); };
    const Wave cos2 = cosineIn(n2);
    const Wave s = std::sqrt(cos1) * 2 * n1 * cos1 / (n1 * cos1 + n2 * cos2);
    const Wave p = std::sqrt(cos1) * 2 * n1 * cos1 / (n2 * cos1 + n1 * cos2);
    const Wave path = n2 * cos2 * optics.depth - n1 * cos1 * at.z +
                      (optics.coverslip - optics.designCoverslip) * optics.coverslipIndex *
                          cosineIn(optics.coverslipIndex);
    for (int spoke = 0; spoke < kSpokes; ++spoke) {
      const double c = std::cos(2 * pi * spoke / kSpokes);
      const double d = std::sin(2 * pi * spoke / kSpokes);
      const Wave wave = sin1 * std::exp(Wave(0, k) * (path + n1 * sin1 * (at.x * c + at.y * d)));
      const std::array<Wave, 7> parts{p * cos2 * c * c + s * d * d,
                                      (p * cos2 - s) * c * d,
                                      p * n1 * sin1 / n2 * c,
                                      (p * cos2 - s) * c * d,
                                      p * cos2 * d * d + s * c * c,
                                      p * n1 * sin1 / n2 * d,
                                      cos1};
      for (std::size_t i = 0; i < field.size(); ++i) {
        field[i] += parts[i] * wave;
      }
    }
  }
  double vectorial = 0;
  for (const Wave part : std::span(field).first(6)) {
    vectorial += std::norm(part);
  }
  return optics.diffraction == Diffraction::Scalar ? std::norm(field.back()) : vectorial;
}

double lightInPlane(const Volume& psf, std::int64_t z) {
  return lightIn(psf, sliceOf(wholeBox(psf.extent()), 2, z));
}

}  // namespace

class PsfModelTest : public QObject {
  Q_OBJECT

  static void compare(const Volume& psf, const Volume& truth, double tolerance) {
    qInfo("error %.2g", kernelError(psf, truth));
    QCOMPARE_LT(kernelError(psf, truth), tolerance);
  }

 private slots:
  void lowApertureGivesAiryPatternAndTextbookWidths() {
    for (const Diffraction diffraction : {Diffraction::Scalar, Diffraction::Vectorial}) {
      const Optics optics{Modality::Widefield, diffraction, 0.25, 1, 1, 0, 500};
      const Volume focus = generatePsf(optics, {{0.05, 0.05, 1}, Index3{121, 121, 1}});
      const Volume airy = makeVolume(focus.extent(), [](Index3 at) {
        const double v = 2 * pi * 0.25 / 0.5 * 0.05 * std::hypot(at.x - 60, at.y - 60) + 1e-9;
        return std::pow(2 * std::cyl_bessel_j(1, v) / v, 2);
      });
      compare(focus, airy, diffraction == Diffraction::Scalar ? 0.002 : 0.02);
      const Widths nm =
          measureFigures(generatePsf(optics, {{0.1, 0.1, 1}, Index3{31, 31, 31}})).nanometres;
      qInfo("widths %.0f, %.0f nm", *nm.x, *nm.z);
      QCOMPARE_LT(std::abs(*nm.x / (0.514 * 500 / 0.25) - 1), 0.02);
      QCOMPARE_LT(std::abs(*nm.z / (1.772 * 500 / (0.25 * 0.25)) - 1), 0.03);
    }
  }

  void mismatchAgreesWithDirectIntegration() {
    Optics dry{Modality::Widefield, Diffraction::Vectorial, 0.85, 1, 1.45, 12, 600};
    dry.coverslip = 150;
    for (Optics optics : {inWater(0), inWater(6), dry}) {
      for (const Diffraction diffraction : {Diffraction::Scalar, Diffraction::Vectorial}) {
        optics.diffraction = diffraction;
        // Every tenth of these pixels is compared, and they are too small to blur.
        const Volume fine = generatePsf(optics, {{0.01, 0.01, 0.4}, Index3{121, 21, 9}});
        const double focus = bestFocus(optics);
        const Volume sampled =
            makeVolume({7, 1, 9}, [&](Index3 at) { return fine[{60 + 10 * at.x, 13, at.z}]; });
        const Volume direct = makeVolume(sampled.extent(), [&](Index3 at) {
          return intensityOfPlaneWaves(optics, {0.1 * at.x, 0.03, focus + 0.4 * (at.z - 4)});
        });
        compare(normalisePsf(sampled).kernel, direct, 0.01);
      }
    }
  }

  // Snell's law: steep rays from oil meet the axis early in water, so they reach the point only
  // once the focus has gone past it.
  void waterUnderOilTrailsTowardsDeeperPlanes() {
    Optics optics = inWater(20);
    QVERIFY(bestFocus(optics) > 20 * 1.518 / 1.333 && bestFocus(optics) < 26);
    const PsfGrid grid{{0.1, 0.1, 0.3}, Index3{15, 15, 31}};
    const Volume psf = generatePsf(optics, grid);
    QCOMPARE_GT(lightIn(psf, {{7, 7, 24}, {1, 1, 7}}), 3 * lightIn(psf, {{7, 7, 0}, {1, 1, 7}}));
    optics.flipZ = true;
    const Volume mirrored =
        changed(psf, [&](Index3 at, double) { return psf[{at.x, at.y, 30 - at.z}]; });
    QCOMPARE_LT(relativeError(generatePsf(optics, grid), mirrored), 1e-5);
  }

  void pixelsHoldTheLightThatFallsOnThem() {
    const Volume fine = generatePsf(inWater(3), {{0.04, 0.02, 0.5}, Index3{45, 45, 3}});
    const Volume binned = makeVolume({9, 5, 3}, [&](Index3 at) {
      return lightIn(fine, {{5 * at.x, 9 * at.y, at.z}, {5, 9, 1}});
    });
    compare(generatePsf(inWater(3), {{0.2, 0.18, 0.5}, binned.extent()}), binned, 1e-3);
  }

  void scannedModelsAreProductsOfWidefieldOnes() {
    const PsfGrid grid{{0.01, 0.01, 0.3}, Index3{91, 91, 5}};
    Optics laser = kOil;
    laser.emission = kOil.excitation;
    const Volume excitation = generatePsf(laser, grid);
    const Volume emission = generatePsf(kOil, grid);
    const PsfGrid row{grid.voxel, Index3{41, 1, 5}};
    const auto product = [&](const std::function<double(Index3)>& factor) {
      return makeVolume(*row.extent, [&](Index3 at) {
        return excitation[at + Index3{25, 45}] * factor(at + Index3{25, 45});
      });
    };
    compare(generatePsf(as(Modality::Confocal), row), product([&](Index3 at) {
              double passed = 0;
              forEachVoxel(emission, boxOfReach(at, {23, 23}), [&](Index3 from, float value) {
                const double distance = std::hypot(from.x - at.x, from.y - at.y);
                passed += value * std::clamp(61 * 0.52 / 1.4 - distance + 0.5, 0.0, 1.0);
              });
              return passed;
            }),
            0.005);
    compare(generatePsf(as(Modality::TwoPhoton), row),
            product([&](Index3 at) { return excitation[at]; }), 0.005);
  }

  void aSheetHalvesTheLightAtHalfItsThickness() {
    const Volume psf =
        generatePsf(as(Modality::LightSheet), {{0.1, 0.1, 0.5}, Index3{151, 151, 3}});
    QCOMPARE_LT(std::abs(lightInPlane(psf, 0) / lightInPlane(psf, 1) - 0.5), 0.01);
  }

  void aDiskPassesHazeInProportionToItsOpenArea() {
    const PsfGrid grid{{0.05, 0.05, 6}, Index3{21, 21, 3}};
    const Volume disk = generatePsf(as(Modality::SpinningDisk), grid);
    const Volume open = generatePsf(kOil, grid);
    const auto passed = [&](std::int64_t z) { return disk[{10, 10, z}] / open[{10, 10, z}]; };
    const double openArea = pi / 4 / (std::sqrt(0.75) * 5 * 5);
    const double inFocus = 0.8;  // About what a pinhole of one Airy unit passes.
    QCOMPARE_LT(std::abs(passed(0) / passed(1) * inFocus / openArea - 1), 0.15);
  }

  void theExtentFollowsTheLightAndTheStack() {
    const Vector3 voxel{0.1, 0.1, 0.25};
    const Volume widefield = generatePsf(kOil, {voxel});
    const Volume confocal = generatePsf(as(Modality::Confocal), {voxel});
    QCOMPARE_LT(10 * voxelCount(confocal.extent()), voxelCount(widefield.extent()));
    const Volume whole = generatePsf(as(Modality::Confocal), {voxel, Index3{101, 101, 61}});
    QCOMPARE_GT(lightIn(whole, boxOfReach(middleOf(whole.extent()), middleOf(confocal.extent()))),
                0.85);
    QCOMPARE(formatExtent(generatePsf(kOil, {voxel, {}, Index3{8, 9, 1}}).extent()), "15 x 17 x 1");
  }

  void anyOpticsGiveAUnitSumWithThePeakInTheMiddle() {
    std::mt19937 random(5);
    const auto between = [&](double low, double high) {
      return std::uniform_real_distribution(low, high)(random);
    };
    for (int trial = 0; trial < 40; ++trial) {
      Optics optics = as(static_cast<Modality>(trial % 5));
      optics.immersionIndex = between(1, 1.52);
      optics.numericalAperture = optics.immersionIndex * between(0.1, 0.98);
      optics.sampleIndex = between(1.3, 1.52);
      optics.depth = between(0, 30);
      const Vector3 voxel = nyquistVoxel(optics);
      const Index3 extent{6 + trial % 2, 9, 4 + trial % 3};
      const Volume psf = generatePsf(optics, {{voxel.x, voxel.y, 2 * voxel.z}, extent});
      QCOMPARE_LT(std::abs(sum(psf) - 1), 1e-5);
      QVERIFY(std::ranges::min(psf.voxels()) >= 0);
      QCOMPARE_GT(psf[middleOf(extent)], 0.98 * maximum(psf));
    }
  }

  void impossibleRequestsAreRefused() {
    const auto errorFor = [](const Optics& optics, const PsfGrid& grid) {
      return errorOf([&] { generatePsf(optics, grid); });
    };
    Optics dry = kOil;
    dry.immersionIndex = 1;
    VERIFY_CONTAINS(errorFor(dry, {{0.1, 0.1, 0.3}}), "NA of 1.4 is impossible");
    VERIFY_CONTAINS(errorFor(kOil, {{65, 65, 200}}), "micrometres");
    VERIFY_CONTAINS(errorFor(kOil, {{0.1, 0.1, 0.3}, Index3{4000, 4000, 4000}}), "2^28");
    VERIFY_CONTAINS(errorFor(kOil, {{0.1, 0.1, 300}, Index3{9, 9, 99}}), "voxel size");
  }

  void figuresAndOtfOfAGaussianAreThoseOfTheFormulas() {
    Volume psf = gaussianPsf({31, 30, 15}, {2, 1.5, 0.7});
    psf.setVoxelSize({0.1, 0.1, std::nullopt});
    const PsfFigures figures = measureFigures(psf);
    QCOMPARE(formatWidths(figures), "471 x 353 x ? nm");
    VERIFY_CONTAINS(judgeSampling(figures), "not 1.6 in Z");
    const Volume expected = gaussianPsf({20, 21, 1}, {20 / (2 * pi * 2), 21 / (2 * pi * 1.5), 1});
    QCOMPARE_LT(relativeError(transferMagnitude(psf, expected.extent()), expected), 1e-4);
  }
};

QTEST_APPLESS_MAIN(PsfModelTest)
#include "psf_model_test.moc"
