#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/mapped.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/engine/region_run.h"
#include "gpu/fused/tiles.h"
#include "tests/support/solving.h"
#include "tests/support/test_device.h"
#include "tests/support/volumes.h"

namespace limpid::test {

class CudaTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Backend> backend_;

 private slots:
  void initTestCase() { openDeviceOrSkip(backend_, "cuda"); }

  void everyFusedLengthAgreesWithCufft_data() {
    QTest::addColumn<Index3>("grid");
    const auto along = [](int axis) {
      return [axis](auto tile) {
        Index3 grid{128, 128, 32};
        grid[axis] = tile.kVoxels;
        QTest::addRow("%c %d", "xyz"[axis], tile.kVoxels) << grid;
      };
    };
    fused::RowTiles::forEach(along(0));
    fused::ColumnTiles::forEach(along(1));
    fused::DepthTiles::forEach(along(2));
  }

  void everyFusedLengthAgreesWithCufft() {
    QFETCH(const Index3, grid);
    const FftGrid fused{grid, true};
    if (backend_->fastestFft(grid) != fused) {
      QSKIP("This GPU has too little shared memory for this length.");
    }
    // The sanitizers take a hundred times as long, and need to see each kernel only once.
    const bool brief = qEnvironmentVariableIsSet("LIMPID_TEST_BRIEF");
    const Volume psf = lopsidedPsf({9, 6, 5});
    Index3 extent = grid - psf.extent();
    extent.z = grid.z == 32 ? 3 : extent.z;
    const Volume data = spottedStack(extent);
    for (const int kernels : {1, 3}) {
      // Its first iterations are preconditioned, and the last are plain.
      const SolverSettings settings{.acceleration = Acceleration::Preconditioned,
                                    .regularisers = {{1, kernels == 1 ? 0.01 : 0}},
                                    .preconditionedIterations = brief ? 1 : 4};
      Problem problem{data, psf, settings, 10, {}, brief ? 2 : 8};
      problem.kernels = kernels;
      QCOMPARE_LT(relativeError(solve(*backend_, problem, fused),
                                solve(*backend_, problem, FftGrid{grid, false})),
                  1e-4);
    }
  }

  // On grids that take several of the kernel's blocks along each axis.
  void penaltiesAgreeWithTheCpu() {
    const Volume psf = lopsidedPsf({4, 3, 3});
    const Regulariser hessian{1, 0.01, "hessian"};
    for (const Index3 extent : {Index3{252, 31, 70}, Index3{61, 30, 19}}) {
      Volume data = toFloat(spottedStack(extent));
      paste(makeVolume({9, 8, 7}, [](Index3) { return NAN; }), data, {25, 10, 5});
      for (const Boundary boundary : {Boundary::Open, Boundary::Periodic}) {
        for (const std::vector<Regulariser>& terms :
             {std::vector{hessian}, {{0.7, 0.01}}, {{0.5, 0.01, "l1l2"}}, {{1, 0.01}, hessian}}) {
          const Problem problem{
              data, psf, {Acceleration::Momentum, boundary, terms}, 10, {0.1, 0.12, 0.3}, 3};
          QCOMPARE_LT(relativeError(solve(*backend_, problem), solve(*makeCpuBackend(), problem)),
                      1e-4);
        }
      }
    }
  }

  void volumesLargerThanOneTransferArriveWhole() {
    const Index3 grid{500, 301, 130};
    const Volume volume = randomVolume(grid, 3);
    const Volume point = lopsidedPsf({1, 1, 1});
    const auto convolver = backend_->makeConvolver({grid}, {&point, 1}, {});
    const Buffer voxels = convolver->upload(volume, grid.x);
    for (const Box& box : {Box{{1, 2, 3}, {498, 297, 125}}, sliceOf(wholeBox(grid), 0, 77)}) {
      Volume part(box.extent);
      convolver->download(voxels.get(), box.origin, {}, part);
      QVERIFY(std::ranges::equal(part.bytes(), crop(volume, box).bytes()));
    }
  }

  void plannedMemoryIsWhatIsAllocated_data() {
    QTest::addColumn<ChannelSettings>("settings");
    QTest::addColumn<bool>("masked");
    QTest::addColumn<Aim>("aim");
    QTest::addColumn<int>("terms");
    const std::map<std::string, ChannelSettings> kinds{
        {"plain", {}},
        {"total variation", {.solver = {.regularisers = {{1, 0.01}}}}},
        {"preconditioned", {.solver = {Acceleration::Preconditioned}}},
        {"Biggs", {.solver = {Acceleration::Biggs}}},
        {"periodic", {.solver = {.boundary = Boundary::Periodic}}},
        {"Wiener", {.solver = {.backProjector = BackProjector::MaskedWiener}}},
        {"denoising", {MethodKind::Denoise}}};
    QTest::addRow("depth") << ChannelSettings() << false << Aim::Speed << 3;
    QTest::addRow("depth, least") << ChannelSettings() << false << Aim::Memory << 3;
    for (const auto& [name, settings] : kinds) {
      QTest::addRow("%s", name.c_str()) << settings << false << Aim::Speed << 0;
      QTest::addRow("%s, masked", name.c_str()) << settings << true << Aim::Speed << 0;
      QTest::addRow("%s, least", name.c_str()) << settings << false << Aim::Memory << 0;
    }
  }

  void plannedMemoryIsWhatIsAllocated() {
    QFETCH(const ChannelSettings, settings);
    QFETCH(const bool, masked);
    QFETCH(const Aim, aim);
    const auto data = std::make_shared<Volume>(randomVolume({530, 500, 130}, 1, 10, 200));
    (*data)[{9, 9, 9}] = masked ? NAN : 10;
    const auto blur = std::make_shared<Blur>(lopsidedPsf({21, 21, 15}));
    QFETCH(const int, terms);
    blur->terms = tabulated(terms, [&](auto) { return toFloat(blur->kernel); });
    blur->weights.assign(terms, {0.3F});
    const SolveProblem problem{data, plainLevels(*data, 10),
                               settings.deconvolves() ? blur : nullptr, settings};
    const auto allocated = [&] {
      const std::int64_t before = backend_->freeBytes();
      RegionRun run(backend_);
      run.aimAt(aim);
      run.start(problem);
      run.iterateTo(3);
      return before - backend_->freeBytes();
    };
    allocated();  // The driver loads each kernel at its first use, and keeps it.
    const std::int64_t real = allocated();
    const std::int64_t planned =
        methodFor(settings, problem.blur)
            ->cost(*backend_, {data->extent(), true, data->type(), problem.levels.changesVoxels(),
                               problem.levels.masked, aim})
            .deviceBytes;
    qInfo("Planned %.1f MiB, allocated %.1f MiB", planned / 1048576.0, real / 1048576.0);
    // The driver rounds each of about eight buffers up to 2 MiB.
    QCOMPARE_LE(real, planned + (16 << 20));
    QCOMPARE_GT(real, 0.95 * planned);
  }

  void failedAllocationIsAnErrorThatLeavesTheDeviceUsable() {
    const Volume data = spottedStack({200, 200, 100});
    const Volume psf = lopsidedPsf({5, 5, 5});
    const Volume expected = solve(*backend_, {.data = data, .psf = psf, .iterations = 2});
    {
      const auto other = backend_->makeConvolver({{16, 16, 16}}, {&psf, 1}, {});
      const Buffer nearlyAll = other->allocate(backend_->freeBytes() - (40 << 20));
      QVERIFY_THROWS_EXCEPTION(OutOfMemory, solve(*backend_, {data, psf}));
    }
    QCOMPARE(relativeError(solve(*backend_, {.data = data, .psf = psf, .iterations = 2}), expected),
             0.0);
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::CudaTest)
#include "cuda_test.moc"
