#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/mapped.h"
#include "tests/support/oracle.h"
#include "tests/support/test_device.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

/// Larger than these tests need, and one for which a GPU has fused kernels.
constexpr Index3 kRoomyGrid{128, 128, 32};

double dot(const Volume& a, const Volume& b) {
  return std::inner_product(a.voxels().begin(), a.voxels().end(), b.voxels().begin(), 0.0);
}

bool finiteAndNotNegative(const Volume& volume) {
  return std::ranges::all_of(volume.voxels(),
                             [](float value) { return std::isfinite(value) && value >= 0; });
}

Volume unitGaussian(Index3 extent, double sigma) {
  const Vector3 centre{std::floor(extent.x / 2.0), std::floor(extent.y / 2.0),
                       std::floor(extent.z / 2.0)};
  const Volume psf = gaussianVolume(extent, centre, {sigma, sigma, sigma});
  const double total = sum(psf);
  return makeVolume(extent, [&](Index3 at) { return psf[at] / total; });
}

/// Poisson misfit plus penalty on a periodic stack of cubic voxels, in units of `scale`.
double objective(const Volume& x, const Problem& problem, double scale) {
  const Index3 reach = problem.psf.extent();
  const Volume repeated = crop(x, {Index3() - reach, x.extent() + reach + reach});
  const Volume blurred = blurDirectly(repeated, problem.psf);
  double total = 0;
  forEachIndex(x.extent(), [&](Index3 at) {
    const double model = (blurred[at + reach] + problem.background) / scale;
    total += model - problem.data.valueAt(at) / scale * std::log(model);
    double squared = 1e-4;
    for (const Index3 step : {Index3{1, 0, 0}, Index3{0, 1, 0}, Index3{0, 0, 1}}) {
      squared += std::pow((repeated[at + reach + step] - x[at]) / scale, 2);
    }
    for (const Regulariser& term : problem.settings.regularisers) {
      total += term.weight * std::pow(squared, term.p / 2) / term.p;
    }
  });
  return total;
}

}  // namespace

class SolverTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Backend> backend_;

  /// On the planner's grid and, with open boundaries, on a roomier one too.
  double errorFromOracle(const Problem& problem) const {
    const Volume expected = solveWithOracle(problem);
    const double planned = relativeError(solve(*backend_, problem), expected);
    if (problem.settings.boundary == Boundary::Periodic) {
      return planned;
    }
    const Volume roomy = solve(*backend_, problem, backend_->fastestFft(kRoomyGrid));
    return std::max(planned, relativeError(roomy, expected));
  }

 private slots:
  void initTestCase() { openDeviceOrSkip(backend_); }

  void agreesWithOracle_data() {
    QTest::addColumn<Index3>("extent");
    QTest::addColumn<Index3>("psfExtent");
    QTest::addColumn<SolverSettings>("settings");
    const std::vector<Regulariser> tv{{1, 0.01}};
    const std::vector<Regulariser> mixed{{1, 0.002}, {0.8, 0.003}, {2, 0.001}, {1, 0.001}};
    const Index3 odd{23, 13, 7};
    const Index3 psf{6, 5, 4};
    using enum Acceleration;
    using enum Boundary;
    const auto row = [](const char* name, Index3 extent, Index3 taps,
                        const SolverSettings& settings) {
      QTest::newRow(name) << extent << taps << settings;
    };
    row("momentum", odd, psf, {});
    row("plain", odd, psf, {None});
    row("biggs", odd, psf, {Biggs});
    row("tv", odd, psf, {Momentum, Open, tv});
    row("lifted", odd, psf, {.regularisers = tv, .lift = 0.1});
    row("sum of terms", odd, psf, {None, Open, mixed});
    row("preconditioned", {45, 13, 7}, psf, {Preconditioned});
    row("preconditioned, to its end", odd, psf,
        {.acceleration = Preconditioned, .regularisers = tv, .preconditionedIterations = 14});
    row("preconditioned and periodic", odd, psf, {Preconditioned, Periodic, tv});
    row("preconditioned, one plane", {33, 21, 1}, {5, 4, 1}, {Preconditioned, Open, tv});
    row("biggs with tv", odd, psf, {Biggs, Open, tv});
    row("periodic", odd, psf, {Momentum, Periodic});
    row("periodic tv", odd, psf, {Momentum, Periodic, tv});
    row("periodic in whole lanes", {32, 6, 4}, psf, {Momentum, Periodic, mixed});
    row("long rows", {100, 3, 2}, psf, {Momentum, Open, mixed});
    row("one plane", {33, 21, 1}, {5, 4, 1}, {Momentum, Open, tv});
    row("one plane, deep PSF", {19, 11, 1}, psf, {Momentum, Open, tv});
    row("one periodic plane", {18, 11, 1}, {5, 4, 1}, {Momentum, Periodic, tv});
    row("one column", {1, 1, 17}, {1, 1, 5}, {Momentum, Open, tv});
    row("one voxel", {1, 1, 1}, {1, 1, 1}, {});
    row("PSF larger than the stack", {5, 4, 3}, {9, 8, 7}, {Momentum, Open, tv});
    row("PSF wraps onto itself", {5, 4, 3}, {9, 8, 7}, {Momentum, Periodic});
  }

  void agreesWithOracle() {
    QFETCH(const Index3, extent);
    QFETCH(const Index3, psfExtent);
    QFETCH(const SolverSettings, settings);
    const Problem problem{spottedStack(extent), lopsidedPsf(psfExtent), settings, 4};
    // Biggs-Andrews feeds rounding back through the length of its step.
    QCOMPARE_LT(errorFromOracle(problem),
                settings.acceleration == Acceleration::Biggs ? 1e-3 : 1e-4);
  }

  void leavesOutVoxelsThatAreNotFinite() {
    Volume data = toFloat(spottedStack({21, 14, 8}));
    data[{3, 4, 5}] = NAN;
    data[{20, 0, 0}] = INFINITY;
    data[{9, 9, 2}] = -INFINITY;
    data[{1, 1, 1}] = -5;
    const Volume psf = lopsidedPsf({5, 5, 3});
    for (const Acceleration acceleration : {Acceleration::Momentum, Acceleration::Preconditioned}) {
      const Problem problem{data, psf, {acceleration, Boundary::Open, {{1, 0.01}}}};
      QCOMPARE_LT(errorFromOracle(problem), 1e-4);
    }
    data[{20, 0, 0}] = NAN;
    Problem saturated{data, psf, {Acceleration::Preconditioned}};
    saturated.ceiling = 500;
    QCOMPARE_LT(errorFromOracle(saturated), 1e-4);
  }

  void takesSaturatedVoxelsForLowerBounds() {
    Volume data = spottedStack({21, 14, 8});
    std::fill_n(&data.voxels<std::uint16_t>()[500], 3, 4095);
    const Volume psf = lopsidedPsf({5, 5, 3});
    QCOMPARE_LT(errorFromOracle({.data = data, .psf = psf, .ceiling = 4095}), 1e-4);
    QCOMPARE_LT(errorFromOracle({.data = data, .psf = psf, .ceiling = 55}), 1e-4);
    QCOMPARE_LT(errorFromOracle({data, psf}), 1e-4);
  }

  void shiftsTheCountsToTheNoiseFloor() {
    const Volume photons = spottedStack({21, 14, 8});
    const Volume psf = lopsidedPsf({5, 5, 3});
    for (const double offset : {-300.0, 0.0, 2000.0}) {
      const Volume data =
          makeVolume(photons.extent(), [&](Index3 at) { return photons.valueAt(at) + offset; });
      const Problem problem{.data = data, .psf = psf, .background = offset + 12, .noiseFloor = 3};
      QCOMPARE_LT(errorFromOracle(problem), 1e-4);
    }
  }

  void powerAgreesWithTheStandardLibrary() {
    for (int step = 0; step < 900; ++step) {
      const auto base = static_cast<float>(1e-4 * std::pow(1.1, step));
      for (const float exponent : {-0.9995F, -0.6F, -0.25F, 0.0F}) {
        QCOMPARE_LT(std::abs(power(base, exponent) / std::pow(double{base}, exponent) - 1), 1e-5);
      }
    }
  }

  void backProjectionIsTheAdjointOfBlurring() {
    const std::vector<FftGrid> transforms{
        {{17, 9, 5}}, {{24, 10, 6}}, {{16, 11, 3}}, backend_->fastestFft(kRoomyGrid)};
    for (unsigned seed = 0; const FftGrid& transform : transforms) {
      for (const int count : {1, 2, 5}) {
        const auto kernels = tabulated(count, [](auto k) { return lopsidedPsf({5, 4, 3}, k); });
        const Volume weights = randomVolume({transform.grid.z, count, 1}, ++seed, -0.2, 1);
        const auto convolver = backend_->makeConvolver(transform, kernels, {3, 1, 2});
        const Volume x = randomVolume(transform.grid, ++seed);
        // A few spots, so that an error in one place is not averaged away.
        const Volume noise = randomVolume(transform.grid, ++seed);
        const Volume y = makeVolume(transform.grid, [&](Index3 at) {
          return linearIndex(at, transform.grid) % (voxelCount(transform.grid) / 7) == 0 ? noise[at]
                                                                                         : 0;
        });
        const double forward = dot(convolve(*convolver, x, Pass::Input::Blurred, weights), y);
        const double backward =
            dot(x, convolve(*convolver, y, Pass::Input::BackProjected, weights));
        QCOMPARE_LT(std::abs(forward / backward - 1), 1e-4);
      }
    }
  }

  void objectiveNeverRisesWithoutMomentum() {
    const Volume data = spottedStack({12, 10, 6});
    const Volume psf = lopsidedPsf({3, 4, 3});
    Problem problem{data, psf, {Acceleration::None, Boundary::Periodic, {{1, 0.3}, {0.6, 0.05}}}};
    problem.voxelSize = {};
    double last = INFINITY;
    for (problem.iterations = 1; problem.iterations <= 8; ++problem.iterations) {
      const double value =
          objective(solve(*backend_, problem), problem, plainLevels(data, 10).scale);
      QCOMPARE_LT(value, last);
      last = value;
    }
  }

  void sharpensBeadsInPlaceEvenAtAnEdge() {
    const Index3 extent{131, 101, 37};
    const std::array beads{Index3{65, 50, 18}, Index3{3, 30, 12}};
    const Volume psf = unitGaussian({13, 13, 13}, 1.6);
    const Volume data = blurDirectly(
        makeVolume(extent, [&](Index3 at) { return at == beads[0] || at == beads[1] ? 1e5 : 0; }),
        psf);
    const Volume result = solve(*backend_, {data, psf, {}, 0});
    for (const Index3 bead : beads) {
      const Volume around = crop(result, {bead - Index3{3, 3, 3}, {7, 7, 7}});
      QCOMPARE_GT(result[bead], 4 * data[bead]);
      QCOMPARE_LT(std::abs(sum(around) / 1e5 - 1), 0.01);
      for (const int axis : kAxes) {
        QCOMPARE_LT(std::abs(centroid(around)[axis] - 3), 0.05);
      }
    }
  }

  void exactZerosStayFinite() {
    const Box cube{{9, 9, 5}, {5, 5, 5}};
    const Volume data =
        makeVolume({24, 24, 16}, [&](Index3 at) { return cube.contains(at) ? 6e4 : 0; });
    const Volume empty = makeVolume(data.extent(), [](Index3) { return 0; });
    const Volume psf = unitGaussian({7, 7, 7}, 1.2);
    for (const Acceleration acceleration : {Acceleration::Momentum, Acceleration::Biggs}) {
      const Volume result = solve(*backend_, {data, psf, {acceleration}, 0, {}, 200});
      QVERIFY(finiteAndNotNegative(result));
      QCOMPARE_LT(std::abs(sum(result) / sum(data) - 1), 1e-3);
    }
    for (const double weight : {0.0, 0.01, 10.0}) {
      const Volume result = solve(*backend_, {empty, psf, {.regularisers = {{1, weight}}}, 0});
      QCOMPARE(maximum(result), 0.0);
    }
  }

  void flatRegionStaysFlatUnderAnyPenalty() {
    const Volume data = makeVolume({20, 18, 9}, [](Index3) { return 110; });
    const Volume flat = makeVolume(data.extent(), [](Index3) { return 100; });
    const Volume psf = lopsidedPsf({5, 5, 5});
    for (const Regulariser& term :
         {Regulariser{0.8, 0.01}, Regulariser{0.001, 1e6}, Regulariser{2, 1e-30}}) {
      const SolverSettings settings{.regularisers = {term}};
      QCOMPARE_LT(relativeError(solve(*backend_, {data, psf, settings}), flat), 1e-4);
      QVERIFY(finiteAndNotNegative(solve(*backend_, {spottedStack(data.extent()), psf, settings})));
    }
  }

  void resultScalesWithTheData() {
    const Volume data = toFloat(spottedStack({17, 12, 6}));
    const Volume psf = lopsidedPsf({4, 3, 3});
    const SolverSettings settings{.regularisers = {{0.8, 0.01}}};
    const Volume expected = solve(*backend_, {data, psf, settings});
    for (const double gain : {1e-12, 1e20}) {
      const Volume scaled = makeVolume(data.extent(), [&](Index3 at) { return data[at] * gain; });
      const Volume result = solve(*backend_, {scaled, psf, settings, 10 * gain});
      QCOMPARE_LT(
          relativeError(makeVolume(data.extent(), [&](Index3 at) { return result[at] / gain; }),
                        expected),
          1e-4);
    }
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::SolverTest)
#include "solver_test.moc"
