#include "core/engine/job.h"

#include <cmath>

#include "core/engine/region_run.h"
#include "core/image/memory_stack.h"
#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "tests/support/stack_files.h"
#include "tests/support/test_device.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

Volume beadAt(Index3 extent, Vector3 centre, Vector3 sigma) {
  const Volume bead = gaussianVolume(extent, centre, sigma);
  return makeVolume(extent, [&](Index3 at) { return 1000 * bead[at]; });
}

/// Spots through a widefield PSF, cut from a larger scene so that light enters from outside.
Volume widefieldScene(Index3 extent, const Volume& psf) {
  const Index3 outer = extent + psf.extent();
  const Volume chance = randomVolume(outer, 11);
  const Volume spots = makeVolume(outer, [&](Index3 at) { return chance[at] < 0.001 ? 3e4 : 0; });
  const Volume blurred = blurDirectly(spots, psf);
  const Index3 margin{psf.extent().x / 2, psf.extent().y / 2, psf.extent().z / 2};
  return makeVolume(extent, [&](Index3 at) { return std::round(blurred[at + margin] + 20); });
}

class FailingSink : public Sink {
  void write(Frame, Index3, const Volume&) override { throw Error("The disk is full."); }
  void finish(const std::string&) override { QFAIL("A failed result was finished."); }
};

}  // namespace

class JobTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Backend> backend_;
  ScratchFolder folder_;
  std::string notes_;

  MemoryStack run(const Source& source, const Recipe& recipe,
                  std::optional<std::int64_t> memory = {}) {
    MemoryStack result(resultInfo(source.info(), recipe));
    notes_.clear();
    runJob(source, recipe, {deviceName(), memory}, result,
           {.note = [this](const Note& note) { notes_ += note.text + '\n'; }});
    return result;
  }

  Volume run(const Volume& frame, const Recipe& recipe) {
    return toFloat(*run(MemoryStack(crop(frame, wholeBox(frame.extent()))), recipe).volume({}));
  }

  Recipe recipeWith(const Volume& psf, const VoxelSize& psfVoxel = {0.1, 0.1, 0.3}) {
    return {.psfs = {writeVolume(folder_ / "psf.tif", psf, psfVoxel)},
            .backgrounds = {0},
            .voxelSize = {0.1, 0.1, 0.3}};
  }

 private slots:
  void initTestCase() { openDeviceOrSkip(backend_); }

  void eachFrameGetsItsChannelsPsfAndBackground() {
    const StackInfo info{.extent = {15, 11, 6},
                         .channels = 2,
                         .timePoints = 3,
                         .type = SampleType::UInt16,
                         .voxelSize = {0.1, 0.12, 0.3}};
    MemoryStack stack(info);
    for (std::int64_t index = 0; index < info.frameCount(); ++index) {
      stack.write(info.frameAt(index), {}, spottedStack(info.extent, index));
    }
    const std::array psfs{lopsidedPsf({5, 4, 3}, 1), lopsidedPsf({5, 4, 3}, 2)};
    Recipe recipe{
        .psfs = {writeVolume(folder_ / "a.tif", psfs[0]), writeVolume(folder_ / "b.tif", psfs[1])},
        .psfAsIs = true,
        .backgrounds = {3, 9},
        .noiseFloors = {3, 9},
        .solver = {.regularisers = {{1, 0.01}}}};
    const MemoryStack fromTwoFiles = run(stack, recipe);
    recipe.psfs = {writeChannels(folder_ / "both.tif", {psfs[0], psfs[1]})};
    const MemoryStack fromOneFile = run(stack, recipe);
    for (std::int64_t index = 0; index < info.frameCount(); ++index) {
      const Frame frame = info.frameAt(index);
      const Volume expected = solveWithOracle({*stack.volume(frame), psfs[frame.channel],
                                               recipe.solver, *recipe.backgrounds[frame.channel]});
      QCOMPARE_LT(relativeError(*fromTwoFiles.volume(frame), expected), 1e-4);
      QCOMPARE_LT(relativeError(*fromOneFile.volume(frame), expected), 1e-4);
    }
    VERIFY_CONTAINS(notes_, "Time point 3. Channel 2. Background: 9 counts");

    VERIFY_CONTAINS(errorOf([&] { run(spottedStack(info.extent), {.psfs = recipe.psfs}); }),
                    "holds 2 volumes");
    recipe.psfs.resize(3, folder_ / "a.tif");
    VERIFY_CONTAINS(errorOf([&] { run(stack, recipe); }), "3 PSFs are given");
  }

  void timePointsShareOneEstimatedBackground() {
    const StackInfo info{.extent = {16, 16, 8}, .timePoints = 5};
    MemoryStack stack(info);
    const std::array<double, 5> haze{130, 400, 100, 600, 0};
    for (std::int64_t time = 0; time < 5; ++time) {
      stack.write({time}, {}, makeVolume(info.extent, [&](Index3) { return haze[time]; }));
    }
    Recipe recipe = recipeWith(gaussianPsf({5, 5, 5}, {1, 1, 1}));
    recipe.backgrounds = {};
    const MemoryStack result = run(stack, recipe);
    QCOMPARE_LT(std::abs(maximum(*result.volume({1})) - 300), 0.5);
    QCOMPARE_LT(std::abs(maximum(*result.volume({3})) - 500), 0.5);
  }

  void saysWhatARecipeOverrides() {
    Recipe recipe = recipeWith(gaussianPsf({5, 5, 5}, {1, 1, 1}));
    recipe.region = wholeBox({4, 4, 4});
    Volume data = spottedStack({9, 9, 9});
    data.setVoxelSize({0.2, 0.2, 0.5});
    run(data, recipe);
    VERIFY_CONTAINS(notes_, "Only the region 0:4,0:4,0:4 of 0:9,0:9,0:9");
    VERIFY_CONTAINS(notes_, "the file states 0.2 x 0.2 x 0.5 um");
  }

  void warnsOfCoarseVoxelsAndOverwhelmingRegularisers() {
    const Volume data = spottedStack({9, 9, 9});
    Recipe recipe = recipeWith(gaussianPsf({7, 7, 5}, {1, 1, 1}));
    recipe.solver.regularisers = {{1, 0.02}};
    run(data, recipe);
    QVERIFY(notes_.find("Undersampled") == notes_.npos && notes_.find("so strong") == notes_.npos);
    recipe = recipeWith(gaussianPsf({7, 7, 5}, {1, 1, 0.4}));
    recipe.solver.regularisers = {{0.5, 0.02}};
    run(data, recipe);
    VERIFY_CONTAINS(notes_, "Undersampled in Z:");
    VERIFY_CONTAINS(notes_, "so strong");
  }

  void tooLittleMemoryForTheFastestPlanLeadsToASmallerOne() {
    // Just over one of the device's quick lengths.
    const Index3 extent = backend_->id() == "cpu" ? Index3{265, 265, 66} : Index3{650, 650, 30};
    const auto data = std::make_shared<Volume>(spottedStack(extent));
    const auto psf = std::make_shared<Blur>(lopsidedPsf({5, 4, 3}));
    const Index3 taps = psf->kernel.extent();
    const SolveProblem problem{data, plainLevels(*data, 10), psf};
    const std::int64_t least =
        methodFor({}, psf)
            ->cost(*backend_, {.extent = data->extent(), .type = data->type(), .aim = Aim::Memory})
            .deviceBytes;
    const Plan fastest = makePlan(*backend_, data->extent(), taps, Boundary::Open);
    QCOMPARE_LT(least, peakBytes(*backend_, fastest, {}, data->type(), false));

    RegionRun solver(backend_, least);
    solver.start(problem);
    solver.iterate();
    QCOMPARE_LT(
        relativeError(solver.estimate(wholeBox(data->extent())),
                      solve(*backend_, {.data = *data, .psf = psf->kernel, .iterations = 1})),
        1e-5);
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, RegionRun(backend_, least - 1).start(problem));
  }

  void regionMatchesTheWholeResult_data() {
    QTest::addColumn<Box>("region");
    QTest::addColumn<Boundary>("boundary");
    QTest::newRow("middle") << Box{{70, 68, 32}, {24, 24, 8}} << Boundary::Open;
    QTest::newRow("corner") << Box{{0, 140, 0}, {24, 20, 8}} << Boundary::Open;
    QTest::newRow("periodic corner") << Box{{0, 140, 0}, {24, 20, 8}} << Boundary::Periodic;
  }

  void regionMatchesTheWholeResult() {
    QFETCH(const Box, region);
    QFETCH(const Boundary, boundary);
    const Volume psf = std::move(normalisePsf(widefieldPsf({15, 15, 9})).kernel);
    const Volume data = widefieldScene({160, 160, 72}, psf);
    Recipe recipe = recipeWith(psf);
    recipe.iterations = 30;
    recipe.backgrounds = {};
    recipe.solver = {.boundary = boundary, .regularisers = {{1, 1e-3}}};
    const Volume whole = run(data, recipe);
    recipe.region = region;
    const auto method = methodFor({.solver = recipe.solver}, std::make_shared<Blur>(toFloat(psf)));
    QCOMPARE_LT(voxelCount(method->window(region, data.extent()).extent),
                voxelCount(data.extent()) / 3);
    QCOMPARE_LT(relativeError(run(data, recipe), crop(whole, region)), 0.01);
  }

  void aReusedSolverGivesWhatAFreshOneDoes() {
    const Index3 extent{110, 110, 24};
    const Box whole = wholeBox(extent);
    const auto spots = std::make_shared<Volume>(spottedStack(extent));
    const auto holed = std::make_shared<Volume>(toFloat(spottedStack(extent, 2)));
    (*holed)[{3, 3, 3}] = NAN;
    const auto psf = std::make_shared<Blur>(lopsidedPsf({5, 4, 3}));
    const auto otherPsf = std::make_shared<Blur>(lopsidedPsf({5, 4, 3}, 9));
    const Levels levels = plainLevels(*spots, 5);
    const ChannelSettings tv{.solver = {.regularisers = {{1, 0.01}}}};
    const std::vector<std::pair<SolveProblem, Box>> visits{
        {{spots, levels, psf}, whole},
        {{spots, levels, psf, tv}, whole},
        {{holed, plainLevels(*holed, 5), psf, tv}, whole},
        {{spots, levels, psf, {.solver = {Acceleration::Biggs}}}, whole},
        {{spots, levels, otherPsf}, whole},
        {{spots, levels, psf}, {{10, 10, 5}, {9, 9, 4}}},
        {{spots, levels, psf}, {{20, 30, 6}, {9, 9, 4}}}};

    RegionRun reused(backend_);
    for (const auto& [problem, box] : visits) {
      RegionRun fresh(backend_);
      fresh.start({box}, problem);
      reused.start({box}, problem);
      for (int k = 0; k < 4; ++k) {
        fresh.iterate();
        reused.iterate();
        reused.residual(box);  // Must not disturb the iteration.
      }
      QCOMPARE_LT(relativeError(reused.estimate(box), fresh.estimate(box)), 1e-6);
    }
  }

  void residualIsWhatTheEstimateLeavesUnexplained() {
    const auto data = std::make_shared<Volume>(spottedStack({20, 18, 9}));
    const auto psf = std::make_shared<Blur>(lopsidedPsf({5, 4, 3}));
    const Box whole = wholeBox(data->extent());
    RegionRun solver(backend_);
    solver.start({data, plainLevels(*data, 5), psf, {.solver = {Acceleration::None}}});
    solver.iterate();
    const Volume blurred = blurDirectly(solver.estimate(whole), psf->kernel);
    const Volume residual = solver.residual(whole);
    const Volume expected =
        makeVolume(whole.extent, [&](Index3 at) { return data->valueAt(at) - blurred[at] - 5; });
    const Box interior{{2, 2, 1}, {16, 14, 7}};
    QCOMPARE_LT(relativeError(crop(residual, interior), crop(expected, interior)), 1e-5);
  }

  void psfLargerThanTheStackIsTrimmedWithItsLossReported() {
    Recipe recipe = recipeWith(gaussianVolume({480, 480, 40}, {240, 240, 20}, {50, 50, 2}));
    recipe.iterations = 8;
    const Volume data = beadAt({128, 128, 40}, {64, 64, 20}, {52, 52, 3});
    QCOMPARE_GT(maximum(run(data, recipe)), maximum(data));
    VERIFY_CONTAINS(notes_, "255 x 255");
    VERIFY_CONTAINS(notes_, "% of its light");
  }

  void oddAndEvenPsfsPutABeadInTheSamePlace() {
    const Vector3 sigma{1.5, 1.5, 2.5};
    const Vector3 centre{20, 21, 16};
    const Volume data = beadAt({40, 40, 32}, centre, {2, 2, 3});
    const Vector3 odd =
        centroid(run(data, recipeWith(gaussianVolume({51, 51, 51}, {25, 25, 25}, sigma))));
    const Vector3 even =
        centroid(run(data, recipeWith(gaussianVolume({50, 50, 51}, {24.5, 24.5, 25}, sigma))));
    for (const int axis : kAxes) {
      QCOMPARE_LT(std::abs(odd[axis] - even[axis]), 0.03);
      QCOMPARE_LT(std::abs(odd[axis] - centre[axis]), 0.03);
    }
  }

  void finerPsfIsResampledAndAMissingVoxelSizeIsPointedOut() {
    const Volume data = beadAt({24, 24, 24}, {12, 12, 12}, {2, 2, 2.6});
    const Volume expected = run(data, recipeWith(gaussianPsf({13, 13, 19}, {1.5, 1.5, 2.02})));
    const Volume fine = gaussianPsf({13, 13, 57}, {1.5, 1.5, 6});
    QCOMPARE_LT(relativeError(run(data, recipeWith(fine, {0.1, 0.1, 0.1})), expected), 0.01);
    VERIFY_CONTAINS(notes_, "esampled");
    run(data, recipeWith(fine, {}));
    VERIFY_CONTAINS(notes_, "voxel size");
  }

  void stopsWithinAnIterationOfBeingAsked() {
    const MemoryStack stack(spottedStack({20, 20, 8}));
    const Recipe recipe = recipeWith(gaussianPsf({5, 5, 5}, {1, 1, 1}));
    MemoryStack result(resultInfo(stack.info(), recipe));
    std::stop_source stop;
    std::vector<double> fractions;
    const Observer observer{.stop = stop.get_token(), .progress = [&](double fraction) {
                              fractions.push_back(fraction);
                              if (fractions.size() == 2) {
                                stop.request_stop();
                              }
                            }};
    QVERIFY_THROWS_EXCEPTION(Cancelled, runJob(stack, recipe, {deviceName()}, result, observer));
    QCOMPARE(fractions, (std::vector{0.05, 0.1}));
    QVERIFY(result.info().provenance.empty());
  }

  void failuresReachTheCaller() {
    const MemoryStack stack(spottedStack({64, 64, 32}));
    const Recipe recipe = recipeWith(gaussianPsf({5, 5, 5}, {1, 1, 1}));
    FailingSink sink;
    QCOMPARE(errorOf([&] { runJob(stack, recipe, {deviceName()}, sink); }), "The disk is full.");
    VERIFY_CONTAINS(errorOf([&] { run(stack, recipe, 1 << 12); }), "4.0 KiB is allowed");
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::JobTest)
#include "job_test.moc"
