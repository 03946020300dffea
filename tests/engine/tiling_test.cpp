#include <QJsonArray>
#include <QJsonDocument>
#include <cmath>
#include <mutex>

#include "core/camera/frame_parts.h"
#include "core/engine/job.h"
#include "core/engine/tiling/seams.h"
#include "core/image/memory_stack.h"
#include "core/options/flag_value.h"
#include "tests/engine/scenes.h"
#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/stack_files.h"
#include "tests/support/test_device.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

/// Spots on a noisy background that rises along x, so that no tile has the levels of the whole.
Volume unevenScene(Index3 extent, unsigned seed = 1) {
  const Volume chance = randomVolume(extent, seed);
  Volume scene = makeVolume(extent, [&](Index3 at) { return 20 + 0.3 * at.x + 6 * chance[at]; });
  const Volume spot = gaussianVolume({11, 11, 9}, {5, 5, 4}, {1.8, 1.8, 1.6});
  forEachIndex(extent - spot.extent(), [&](Index3 corner) {
    if (chance[corner] < 5e-4) {
      forEachIndex(spot.extent(), [&](Index3 at) { scene[corner + at] += 900 * spot[at]; });
    }
  });
  return scene;
}

MemoryStack stackOfOne(Volume volume) {
  volume.setVoxelSize({0.1, 0.1, 0.25});
  return MemoryStack(std::move(volume));
}

float codeOf(Index3 at) {
  return static_cast<float>(1 + (7 * at.x + 131 * at.y + 1009 * at.z) % 65'000);
}

}  // namespace

class TilingTest : public QObject {
  Q_OBJECT

  std::shared_ptr<const Backend> backend_;
  ScratchFolder folder_;
  std::string notes_;
  int psfs_ = 0;

  Recipe recipeWith(const Volume& psf) {
    return {.psfs = {writeVolume(folder_ / fmt::format("psf{}.tif", ++psfs_), psf)},
            .psfAsIs = true,
            .iterations = 12};
  }

  MemoryStack run(const Source& source, const Recipe& recipe, const Placement& placement) {
    MemoryStack result(resultInfo(source.info(), recipe));
    notes_.clear();
    runJob(source, recipe, placement, result,
           {.note = [this](const Note& note) { notes_ += note.text + '\n'; }});
    return result;
  }

  /// With about `share` of the memory that the whole would take.
  Placement cramped(const Source& source, const Recipe& recipe, double share) const {
    const JobPlan whole = planJob(source, recipe, {deviceName()});
    const std::int64_t bytes = whole.deviceBytes > 0 ? whole.deviceBytes : whole.hostBytes;
    return {deviceName(), static_cast<std::int64_t>(share * static_cast<double>(bytes))};
  }

  void compareWithWhole(const Source& source, const Recipe& recipe, double share = 0.45) {
    const Placement placement = cramped(source, recipe, share);
    const JobPlan plan = planJob(source, recipe, placement);
    QVERIFY(plan.tiling.count() > 1);
    const MemoryStack whole = run(source, recipe, {deviceName()});
    const MemoryStack tiled = run(source, recipe, placement);
    for (std::int64_t index = 0; index < whole.info().frameCount(); ++index) {
      const Volume& expected = *whole.volume(whole.info().frameAt(index));
      const Volume& actual = *tiled.volume(whole.info().frameAt(index));
      const double error = relativeError(actual, expected);
      QVERIFY2(error < 0.005, fmt::format("{}\n{}", error, notes_).c_str());
      QCOMPARE_LT(std::abs(sum(actual) / sum(expected) - 1), 0.001);
      // A seam would stand out from the error of the layers on either side.
      for (const int axis : kAxes) {
        const Box all = wholeBox(actual.extent());
        if (const std::int64_t seam = plan.tiling.tile[axis]; seam < all.extent[axis]) {
          const Box layer = sliceOf(all, axis, seam);
          QCOMPARE_LT(relativeError(crop(actual, layer), crop(expected, layer)), 0.02);
        }
      }
    }
  }

 private slots:
  void initTestCase() { openDeviceOrSkip(backend_); }

  void levelsFromASampleMissNoDefect_data() {
    QTest::addColumn<float>("value");
    QTest::addColumn<QString>("told");
    QTest::newRow("none") << 60.0F << "";
    QTest::newRow("fill") << 0.0F << "Fill";
    QTest::newRow("not measured") << NAN << "Not finite";
    QTest::newRow("saturated") << 4095.0F << "aturated";
  }

  // So long that the sample leaves gaps, in one of which the defect lies.
  void levelsFromASampleMissNoDefect() {
    QFETCH(const float, value);
    QFETCH(const QString, told);
    Volume scene = unevenScene({20, 20, 3000});
    const FrameParts sample(scene);
    std::vector<bool> isSampled(scene.extent().z);
    std::mutex mutex;
    sample.forEachPatch([&](std::size_t, const Volume& patch, Index3 origin) {
      const std::scoped_lock lock(mutex);
      std::fill_n(isSampled.begin() + origin.z, patch.extent().z, true);
    });
    const std::int64_t gap =
        std::search_n(isSampled.begin() + 2000, isSampled.end(), 3, false) - isSampled.begin();
    const Box defect{{0, 0, gap}, {told.isEmpty() ? 1 : value > 0 ? 3 : 20, value > 0 ? 3 : 20, 2}};
    paste(makeVolume(defect.extent, [&](Index3) { return value; }), scene, defect.origin);

    const MemoryStack source = stackOfOne(std::move(scene));
    Recipe recipe = recipeWith(gaussianPsf({7, 7, 7}, {1.2, 1.2, 1.2}));
    recipe.iterations = 8;
    const MemoryStack whole = run(source, recipe, {deviceName()});
    QVERIFY2(QString::fromStdString(notes_).contains(told), notes_.c_str());
    Placement placement = cramped(source, recipe, 0.3);
    placement.mostSurveyedVoxels = 0;
    QVERIFY(planJob(source, recipe, placement).tiling.count() > 2);
    const MemoryStack tiled = run(source, recipe, placement);
    const QString notes = QString::fromStdString(notes_);
    QVERIFY2(notes.contains(told), notes_.c_str());
    QCOMPARE(notes.count("Background:"), told.isEmpty() ? 1 : 2);
    const Box around{defect.origin - Index3{0, 0, 6}, {20, 20, 14}};
    QCOMPARE_LT(relativeError(*tiled.volume({}), *whole.volume({})), 0.005);
    QCOMPARE_LT(relativeError(crop(*tiled.volume({}), around), crop(*whole.volume({}), around)),
                0.005);
  }

  void tilesEqualTheWhole_data() {
    QTest::addColumn<Recipe>("recipe");
    const Recipe confocal = recipeWith(gaussianPsf({11, 10, 9}, {1.4, 1.4, 1.5}));
    const auto add = [](const char* name, Recipe recipe, const auto& change) {
      change(recipe);
      QTest::newRow(name) << recipe;
    };
    add("confocal", confocal, [](Recipe&) {});
    add("widefield with total variation", recipeWith(widefieldPsf({17, 17, 11})),
        [](Recipe& r) { r.solver.regularisers = {{1, 0.002}}; });
    add("preconditioned", recipeWith(widefieldPsf({17, 17, 11})),
        [](Recipe& r) { r.solver.acceleration = Acceleration::Preconditioned; });
    add("Hessian", confocal, [](Recipe& r) { r.solver.regularisers = {{1, 0.002, "hessian"}}; });
    add("periodic", confocal, [](Recipe& r) { r.solver.boundary = Boundary::Periodic; });
    add("a region", confocal, [](Recipe& r) { r.region = Box{{5, 9, 1}, {140, 120, 36}}; });
    add("denoising", {}, [](Recipe& r) { r.method = MethodKind::Denoise; });
    add("deskewed first", confocal, [](Recipe& r) { r.before = {step::Deskew{60}}; });
    add("deskewed last", confocal, [](Recipe& r) { r.after = {step::Deskew{60}}; });
    add("steps alone", {}, [](Recipe& r) { r = stepsOnly({step::Deskew{32, 1, true}}); });
  }

  void tilesEqualTheWhole() {
    QFETCH(const Recipe, recipe);
    if (recipe.method == MethodKind::None && backend_->id() != "cpu") {
      QSKIP("On a GPU, steps alone are tiled only when the host's memory is short.");
    }
    compareWithWhole(stackOfOne(unevenScene({150, 141, 38})), recipe);
  }

  void aDeepStackIsTiledAlongZ() {
    const MemoryStack stack = stackOfOne(unevenScene({30, 28, 400}));
    const Recipe recipe = recipeWith(gaussianPsf({9, 9, 9}, {1.2, 1.2, 1.4}));
    QCOMPARE_GT(planJob(stack, recipe, cramped(stack, recipe, 0.3)).tiling.counts().z, 2);
    compareWithWhole(stack, recipe, 0.3);
  }

  void tilesShareTheLevelsOfTheirFrame() {
    const StackInfo info{.extent = {131, 90, 33}, .channels = 2, .timePoints = 2};
    const MemoryStack stack = stackOf(info, [&](Frame frame) {
      Volume scene = unevenScene(info.extent, 1 + info.indexOf(frame));
      scene[{3, 4, 5}] = NAN;
      scene[{120, 80, 30}] = -7;
      return scene;
    });
    Recipe recipe = recipeWith(gaussianPsf({7, 7, 7}, {1, 1, 1}));
    recipe.iterations = 2;
    const auto framesIn = [&](const Placement& placement) {
      const std::string record = run(stack, recipe, placement).info().provenance;
      return QJsonDocument::fromJson(record.c_str())["run"]["frames"].toArray();
    };
    const QJsonArray whole = framesIn({deviceName()});
    const QJsonArray tiled = framesIn(cramped(stack, recipe, 0.2));
    VERIFY_CONTAINS(notes_, "Where tiles meet");
    QCOMPARE(tiled.size(), 4);
    for (int frame = 0; frame < 4; ++frame) {
      for (const char* key : {"background", "scale", "non-finite", "negative"}) {
        QCOMPARE(tiled[frame][key].toDouble(-1), whole[frame][key].toDouble(-2));
      }
    }
  }

  void severalWorkersShareTheTilesAndGiveTheSameVoxels() {
    const MemoryStack stack = stackOfOne(unevenScene({150, 141, 24}));
    const Recipe recipe = recipeWith(gaussianPsf({7, 7, 7}, {1, 1, 1}));
    const Placement one = cramped(stack, recipe, 0.2);
    const Placement three{fmt::format("{0},{0},{0}", backend_->id()),
                          3 * one.memoryLimit.value_or(0)};
    const MemoryStack shared = run(stack, recipe, three);
    VERIFY_CONTAINS(notes_, "Device: 3 x ");
    QCOMPARE_GT(planJob(stack, recipe, three).pieces(), 3);
    QCOMPARE_LT(relativeError(*shared.volume({}), *run(stack, recipe, one).volume({})), 1e-4);
    QCOMPARE(relativeError(*shared.volume({}), *run(stack, recipe, three).volume({})), 0);
  }

  void tooLittleMemoryIsRefusedWithAnAmountThatIsEnough() {
    const MemoryStack stack = stackOfOne(unevenScene({150, 30, 12}));
    const Recipe recipe = recipeWith(widefieldPsf({31, 31, 21}));
    const std::string refusal = errorOf([&] { run(stack, recipe, cramped(stack, recipe, 0.3)); });
    constexpr std::string_view kStart = "Even in the smallest tiles this job needs ";
    QVERIFY2(refusal.starts_with(kStart), refusal.c_str());
    const std::string named = refusal.substr(kStart.size(), refusal.find(" of") - kStart.size());
    const Placement enough{deviceName(), parseBytes({"memory", named})};
    QCOMPARE_GT(planJob(stack, recipe, enough).tiling.count(), 1);
    const MemoryStack tiled = run(stack, recipe, enough);
    const double error =
        relativeError(*tiled.volume({}), *run(stack, recipe, {deviceName()}).volume({}));
    QCOMPARE_LT(error, 0.005);
    const double mismatch =
        QJsonDocument::fromJson(tiled.info().provenance.c_str())["run"]["seam-mismatch"].toDouble();
    QCOMPARE_GT(mismatch, error / 2);
    QCOMPARE_LT(mismatch, 20 * error);
  }

  void biggsAndrewsIsNotTiled() {
    const MemoryStack stack = stackOfOne(unevenScene({96, 96, 20}));
    Recipe recipe = recipeWith(gaussianPsf({7, 7, 7}, {1, 1, 1}));
    recipe.solver.acceleration = Acceleration::Biggs;
    VERIFY_CONTAINS(errorOf([&] { run(stack, recipe, cramped(stack, recipe, 0.5)); }),
                    "Use momentum");
  }

  void sketchesMeasureTheDistanceBetweenLayers() {
    const Tiling pair{.extent = {2, 1, 1}, .tile = {1, 1, 1}};
    for (unsigned seed = 1; seed <= 10; ++seed) {
      const Volume layer = randomVolume({1, 70, 50}, seed, 0, 100);
      const Volume noise = randomVolume(layer.extent(), seed + 50, -1, 3);
      const Volume other =
          makeVolume(layer.extent(), [&](Index3 at) { return layer[at] + noise[at]; });
      const std::array tiles{TileFaces{.beyond = {sketchOf(other)}},
                             TileFaces{.first = {sketchOf(layer)}}};
      QCOMPARE_LT(std::abs(std::log(seamMismatch(pair, tiles) / relativeError(other, layer))), 0.5);
    }
  }

  void aWidePsfIsPlannedFromThePaddedSize() {
    const ComputedSource stack({.extent = {2048, 2048, 65}, .type = SampleType::UInt16}, {});
    const Recipe recipe = recipeWith(makeVolume({181, 181, 129}, [](Index3) { return 1; }));
    const JobPlan plan = planJob(stack, recipe, {deviceName(), 4096 * kMebibyte});
    QVERIFY(plan.tiling.count() > 1);
    QCOMPARE_LE(backend_->id() == "cpu" ? plan.hostBytes : plan.deviceBytes, 4096 * kMebibyte);
    QCOMPARE_GE(plan.tiling.halo.x, 3 * 89);
    VERIFY_CONTAINS(errorOf([&] { planJob(stack, recipe, {deviceName(), 1024 * kMebibyte}); }),
                    "Even in the smallest tiles");
  }

  void everyVoxelKeepsItsPlacePastFourGibibytes() {
    const Index3 extent{2048, 2048, 260};
    const ComputedSource stack({.extent = extent, .type = SampleType::UInt16},
                               [](Frame, const Box& box, auto) {
                                 Volume part(box.extent, SampleType::UInt16);
                                 std::uint16_t* next = part.voxels<std::uint16_t>().data();
                                 forEachIndex(box.extent, [&](Index3 at) {
                                   *next++ = static_cast<std::uint16_t>(codeOf(box.origin + at));
                                 });
                                 return part;
                               });
    Recipe recipe = recipeWith(makeVolume({1, 1, 1}, [](Index3) { return 1; }));
    recipe.backgrounds = {0};
    recipe.iterations = 1;
    const std::filesystem::path file = folder_ / "large.tif";
    runJob(stack, recipe, {deviceName(), 256 * kMebibyte},
           *createStack(file, resultInfo(stack.info(), recipe), IfExists::Refuse));

    const auto result = openStack(file);
    for (const std::int64_t z : {0, 127, 128, 255, 256, 259}) {
      const Volume plane = readVolume(*result, {}, sliceOf(wholeBox(extent), 2, z));
      double worst = 0;
      forEachIndex(plane.extent(), [&](Index3 at) {
        worst = std::max<double>(worst, std::abs(plane[at] - codeOf({at.x, at.y, z})));
      });
      QCOMPARE_LT(worst, 0.25);
    }
    std::filesystem::remove(file);
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::TilingTest)
#include "tiling_test.moc"
