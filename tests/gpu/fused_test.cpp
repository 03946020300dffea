// The arithmetic and indexing of the fused GPU kernels, without a GPU.

#include <QTest>

#include "core/base/mapped.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/engine/region_run.h"
#include "gpu/fused/sizes.h"
#include "tests/gpu/host_fused_backend.h"
#include "tests/support/oracle.h"
#include "tests/support/solving.h"
#include "tests/support/volumes.h"

namespace limpid::test {

class FusedTest : public QObject {
  Q_OBJECT

  std::unique_ptr<Backend> backend_ = makeHostFusedBackend();

 private slots:
  // Unlike the same check on a GPU, no other program can disturb this one.
  void plannedMemoryIsWhatIsAllocated() {
    for (const auto& [terms, weight, masked] :
         {std::tuple(0, 0.0, false), {0, 0.01, true}, {3, 0.0, false}, {6, 0.01, true}}) {
      const auto data = std::make_shared<Volume>(randomVolume({110, 110, 18}, 1, 10, 200));
      (*data)[{9, 9, 9}] = masked ? NAN : 10;
      const auto blur = std::make_shared<Blur>(lopsidedPsf({11, 11, 13}));
      blur->terms = tabulated(terms, [&](auto) { return toFloat(blur->kernel); });
      blur->weights.assign(terms, {0.3F});
      const Acceleration acceleration =
          terms > 0 ? Acceleration::Preconditioned : Acceleration::Momentum;
      const ChannelSettings settings{.solver = {acceleration, Boundary::Open, {{1, weight}}}};
      const SolveProblem problem{data, plainLevels(*data, 10), blur, settings};
      const std::int64_t before = backend_->freeBytes();
      RegionRun run(makeHostFusedBackend());
      run.start(problem);
      run.iterateTo(1);
      const auto cost = methodFor(settings, blur)
                            ->cost(*backend_, {data->extent(), true, data->type(),
                                               problem.levels.changesVoxels(), masked, Aim::Speed});
      QCOMPARE_LT(std::abs(1.0 * (before - backend_->freeBytes()) / cost.deviceBytes - 1), 0.01);
    }
  }

  void agreesWithOracle() {
    const Volume data = spottedStack({71, 13, 6});
    const Volume psf = lopsidedPsf({6, 5, 4});
    for (const SolverSettings& settings :
         {SolverSettings{}, SolverSettings{Acceleration::Biggs, Boundary::Open, {{0.8, 0.01}}},
          SolverSettings{Acceleration::Preconditioned}}) {
      const Problem problem{data, psf, settings};
      QCOMPARE_LT(relativeError(solve(*backend_, problem), solveWithOracle(problem)), 1e-4);
    }
  }

  void threeStagesAgreeWithTheCpu() {
    const Volume psf = lopsidedPsf({6, 5, 4});
    for (const Index3 extent : {Index3{570, 9, 5}, Index3{9, 379, 5}, Index3{9, 5, 508}}) {
      const Volume data = spottedStack(extent);
      const Problem problem{.data = data, .psf = psf, .iterations = 2};
      QCOMPARE_LT(relativeError(solve(*backend_, problem), solve(*makeCpuBackend(), problem)),
                  1e-5);
    }
  }

  void severalKernelsAgreeWithTheCpu() {
    const Volume psf = lopsidedPsf({6, 5, 4});
    for (const Index3 extent : {Index3{71, 13, 20}, Index3{9, 5, 508}}) {
      const Volume data = spottedStack(extent);
      for (const int kernels : {1, 3}) {
        const Problem problem{.data = data,
                              .psf = psf,
                              .settings = {Acceleration::Preconditioned},
                              .iterations = 2,
                              .kernels = kernels};
        QCOMPARE_LT(relativeError(solve(*backend_, problem), solve(*makeCpuBackend(), problem)),
                    1e-4);
      }
    }
  }

  void gridsNeedTheirSharedMemory() {
    constexpr int kHopper = 227 * 1024;
    constexpr int kTuring = 64 * 1024;
    QCOMPARE(fused::smallestGrid({1065, 1065, 287}, kHopper), (Index3{1152, 1120, 320}));
    QCOMPARE(fused::smallestGrid({300, 300, 100}, kTuring), (Index3{320, 320, 112}));
    QCOMPARE(fused::smallestGrid({4096 + 225, 4096 + 25, 45}, kHopper), (Index3{4480, 4160, 48}));
    QVERIFY(!fused::smallestGrid({300, 2500, 100}, kTuring));
    QVERIFY(!fused::smallestGrid({5000, 300, 100}, kHopper));
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::FusedTest)
#include "fused_test.moc"
