#include <cmath>
#include <random>

#include "core/engine/region_run.h"
#include "core/quality/auto/auto_settings.h"
#include "core/solve/preconditioner.h"
#include "tests/quality/studies.h"
#include "tests/support/solving.h"
#include "tests/support/test_device.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

constexpr double kBackground = 5;

Volume ofUnitSum(const Volume& psf) {
  const double total = sum(psf);
  return makeVolume(psf.extent(), [&](Index3 at) { return psf.valueAt(at) / total; });
}

/// A cone of haze.
Volume hazyPsf() {
  return ofUnitSum(makeVolume({33, 33, 25}, [](Index3 at) {
    const double variance = 1.2 + 0.9 * std::pow(at.z - 12, 2);
    return std::exp(-(std::pow(at.x - 16, 2) + std::pow(at.y - 16, 2)) / (2 * variance)) / variance;
  }));
}

/// Short rods, some of which leave the stack.
Volume rods(Index3 extent, unsigned seed) {
  std::mt19937 random(seed);
  Volume truth = makeVolume(extent, [](Index3) { return 0; });
  for (std::int64_t rod = 0; rod < voxelCount(extent) / 1500; ++rod) {
    Index3 at;
    for (const int axis : kAxes) {
      at[axis] = static_cast<std::int64_t>(random() % extent[axis]);
    }
    for (int step = 0; step < 7 && wholeBox(extent).contains(at); ++step, ++at[rod % 2]) {
      truth[at] += 20'000;
    }
  }
  return truth;
}

Volume recorded(const Volume& truth, const Volume& psf, unsigned seed) {
  std::mt19937 random(seed);
  const Volume light = blurDirectly(truth, psf);
  return makeVolume(truth.extent(), [&](Index3 at) {
    return std::poisson_distribution<>(light.valueAt(at) + kBackground)(random);
  });
}

}  // namespace

class PreconditioningTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Backend> backend_;
  Volume psf_ = hazyPsf();

  Volume solved(const Volume& data, const Volume& psf, Acceleration acceleration, int iterations,
                const std::vector<Regulariser>& terms = {}, std::optional<Box> region = {}) const {
    const Box box = region.value_or(wholeBox(data.extent()));
    RegionRun run(backend_);
    run.start({box}, {std::make_shared<Volume>(toFloat(data)),
                      plainLevels(data, kBackground),
                      std::make_shared<Blur>(toFloat(psf)),
                      {.solver = {acceleration, Boundary::Open, terms, {}, kUsualLift}}});
    run.iterateTo(iterations);
    return run.estimate(box);
  }

 private slots:
  void initTestCase() { openDeviceOrSkip(backend_); }

  void onlyHazeAllowsMuchGain() {
    const Index3 stack{64, 64, 64};
    QCOMPARE_GT(mostDetailGain({toFloat(psf_)}, stack), 3);
    QCOMPARE_LT(mostDetailGain({toFloat(psf_)}, {64, 64, 3}), 2);
    QCOMPARE_LT(mostDetailGain({ofUnitSum(gaussianVolume({9, 9, 9}, {4, 4, 4}, {1, 1, 1}))}, stack),
                2);
    QCOMPARE_LT(std::abs(mostDetailGain({lopsidedPsf({1, 1, 1})}, stack) - 1.05), 1e-6);
  }

  void underHazeItNeedsFewerIterations() {
    for (const unsigned seed : {1, 2}) {
      const Volume truth = rods({38, 38, 22}, seed);
      const Volume data = recorded(truth, psf_, seed);
      const Volume plain = solved(data, psf_, Acceleration::Momentum, 65);
      const Volume quick = solved(data, psf_, Acceleration::Preconditioned, 40);
      QCOMPARE_LT(relativeError(quick, truth), relativeError(plain, truth));
      QCOMPARE_LT(std::abs(sum(quick) / sum(plain) - 1), 0.03);
    }
  }

  void withARegulariserItEndsWhereMomentumEnds() {
    const Volume data = recorded(rods({22, 22, 14}, 3), psf_, 3);
    for (const Regulariser& term : {Regulariser{1, 0.003}, {1, 0.001, "hessian"}}) {
      const Volume plain = solved(data, psf_, Acceleration::Momentum, 500, {term});
      const Volume quick = solved(data, psf_, Acceleration::Preconditioned, 500, {term});
      QCOMPARE_LT(relativeError(quick, plain), 0.02);
      QCOMPARE_LT(std::abs(sum(quick) / sum(plain) - 1), 0.005);
    }
  }

  // With the wrong PSF, a dense object, and ten times the gain that is allowed.
  void itNeverDiverges() {
    Volume truth = rods({30, 30, 14}, 4);
    forEachIndex({16, 8, 4},
                 [&](Index3 at) { truth[{7 + at.x, 7 + 2 * at.y, 3 + 2 * at.z}] = 5e4; });
    const Volume data = recorded(truth, lopsidedPsf({7, 7, 9}), 4);
    Problem problem{data,
                    psf_,
                    {Acceleration::Momentum, Boundary::Open, {{1, 0.01}}, {}, kUsualLift},
                    kBackground};
    problem.iterations = 500;
    const Volume plain = solve(*backend_, problem);
    problem.settings.acceleration = Acceleration::Preconditioned;
    problem.mostGain = 10 * mostDetailGain({toFloat(psf_)}, data.extent());
    QCOMPARE_LT(relativeError(solve(*backend_, problem), plain), 0.1);
    for (const int iterations : {5, 20, 50}) {
      problem.iterations = iterations;
      QCOMPARE_LT(sum(solve(*backend_, problem)), 3 * sum(plain));
    }
  }

  void autoTakesTheShortcutUnlessToldOtherwise() {
    const Volume truth = rods({40, 40, 22}, 6);
    Study study = studyOf(backend_, recorded(truth, psf_, 6), kBackground);
    study.psfs = {std::make_shared<PreparedPsf>(normalisePsf(psf_))};
    study.recipe.solver.regularisers = {{1, 2e-4}};
    const auto chosen = [&] {
      return withChoice(study.recipe, chooseSettings(study).choice, study.source->info());
    };
    const Recipe quick = chosen();
    study.recipe.solver.acceleration = Acceleration::Momentum;
    const Recipe plain = chosen();
    QVERIFY(quick.solver.acceleration == Acceleration::Preconditioned);
    QVERIFY(plain.solver.acceleration == Acceleration::Momentum);
    QCOMPARE_LE(2 * iterationsOf(quick), iterationsOf(plain));
    QCOMPARE_LT(relativeError(*resultOf(study, quick)->volume({}), truth),
                1.1 * relativeError(*resultOf(study, plain)->volume({}), truth));
  }

  void aRegionFollowsTheWhole() {
    const Volume data = recorded(rods({150, 30, 20}, 5), psf_, 5);
    const Box region{{61, 0, 0}, {30, 30, 20}};
    const Volume whole = solved(data, psf_, Acceleration::Preconditioned, 30, {{1, 0.001}});
    const Volume part = solved(data, psf_, Acceleration::Preconditioned, 30, {{1, 0.001}}, region);
    QCOMPARE_LT(relativeError(part, crop(whole, region)), 0.005);
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::PreconditioningTest)
#include "preconditioning_test.moc"
