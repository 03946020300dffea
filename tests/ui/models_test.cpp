#include <QTest>
#include <random>
#include <semaphore>

#include "core/device/convolver.h"
#include "core/image/memory_stack.h"
#include "tests/support/levels.h"
#include "tests/support/volumes.h"
#include "tests/ui/fixtures.h"
#include "ui/model/guidance.h"
#include "ui/picture/slice_image.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

namespace {

/// The CPU, claiming another speed.
class PacedBackend : public Backend {
 public:
  explicit PacedBackend(double secondsPerVoxel) : secondsPerVoxel_(secondsPerVoxel) {}

  std::string id() const override { return cpu_->id(); }
  std::string name() const override { return cpu_->name(); }
  std::int64_t freeBytes() const override { return std::int64_t{1} << 36; }
  FftGrid fastestFft(Index3 smallest) const override { return cpu_->fastestFft(smallest); }
  std::int64_t convolverBytes(const FftGrid& transform, Index3 kernelExtent,
                              int kernels) const override {
    return cpu_->convolverBytes(transform, kernelExtent, kernels);
  }
  double secondsPerIteration(const FftGrid& transform) const override {
    return voxelCount(transform.grid) * secondsPerVoxel_;
  }
  std::vector<Timing> timeBaselines(Index3 grid) const override {
    return cpu_->timeBaselines(grid);
  }
  std::unique_ptr<Convolver> makeConvolver(const FftGrid& transform,
                                           std::span<const Volume> kernels,
                                           Index3 centre) const override {
    return cpu_->makeConvolver(transform, kernels, centre);
  }

 private:
  std::shared_ptr<const Backend> cpu_ = openDevice("cpu");
  double secondsPerVoxel_;
};

/// A disk that reads one plane each time it is let.
struct GatedSource : Source {
  explicit GatedSource(Volume volume) : stack(std::move(volume)) {}
  const StackInfo& info() const override { return stack.info(); }
  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override {
    gate.acquire();
    stack.read(frame, box, voxels);
  }

  MemoryStack stack;
  mutable std::counting_semaphore<> gate{0};
};

PreviewJob bareJob(double secondsPerVoxel, Index3 frame, const Volume& psf) {
  return {std::make_shared<PacedBackend>(secondsPerVoxel),
          {.pipeline = fitPipeline(std::make_shared<MemoryStack>(Volume(frame)), {}, {}, {})},
          {.blur = std::make_shared<PreparedPsf>(normalisePsf(toFloat(psf)))}};
}

PreviewJob jobAt(double secondsPerVoxel) {
  const auto voxels = std::make_shared<Volume>(beads({48, 48, 24}, confocalPsf(), 3));
  PreviewJob job = bareJob(secondsPerVoxel, voxels->extent(), confocalPsf());
  job.region.box = {{18, 18, 9}, {12, 12, 6}};
  job.problem.voxels = voxels;
  job.problem.levels = measureLevels(*voxels);
  return job;
}

bool reach(Preview& preview, const PreviewJob& job, const PreviewGoal& goal) {
  preview.update(job, goal, false);
  return waitUntil([&] { return !preview.busy(); }) && preview.complete();
}

Patch patchOf(Volume volume, Index3 origin = {}) {
  return summarisedPatch({}, origin, std::make_shared<Volume>(std::move(volume)), {});
}

}  // namespace

class ModelsTest : public QObject {
  Q_OBJECT

 private slots:
  void aGestureIsUndoneInOneStep() {
    RecipeModel model;
    for (const int count : {21, 22, 23}) {
      model.edit([&](Recipe& recipe) { recipe.iterations = count; }, this);
    }
    model.endGesture();
    model.edit([](Recipe& recipe) { recipe.iterations = 30; }, this);
    model.undo();
    QCOMPARE(model.value().iterations, 23);
    model.undo();
    QVERIFY(!model.value().iterations);
    QVERIFY(!model.canUndo());
    model.redo();
    model.replace({.iterations = 5, .region = wholeBox({1, 1, 1})});
    QVERIFY(!model.canRedo());
    QVERIFY(model.value() == Recipe{.iterations = 5});
  }

  void anotherStackKeepsOnlyWhatCarriesOver() {
    const Opened opened{.source = std::make_shared<MemoryStack>(Volume({1, 1, 1}))};
    const Recipe kept{.psfs = {"/psf.tif"}, .iterations = 7};
    Recipe before = kept;
    before.backgrounds = {100};
    before.voxelSize.x = 0.1;
    QVERIFY(carriedOver(before, opened.source->info(), opened.source->info()) == kept);
    QVERIFY(recipeAfter(opened, {.psfs = {sampleFolder() / "sample-psf.tif"}}).psfs.empty());
  }

  void shownPlaneIsReadFirst() {
    const auto source = std::make_shared<GatedSource>(
        makeVolume({4, 3, 40}, [](Index3 at) { return 100.0 + at.z; }));
    FrameStore store;
    store.setSource(source);
    store.want({Frame()}, 31);
    source->gate.release();
    const bool arrived = waitUntil([&] { return !store.picture().empty(); });
    const Picture first = store.picture();
    source->gate.release(39);
    QVERIFY(arrived);
    QCOMPARE(valueAt(first, {}, {1, 1, 31}), 131.0);
    QVERIFY(!valueAt(first, {}, {1, 1, 30}));
    QVERIFY(waitUntil([&] { return store.ready(); }));
    QCOMPARE(relativeError(*store.picture().at(0).voxels, *source->stack.volume({})), 0.0);
  }

  void slowDeviceShowsARoughPictureAndRefinesIt() {
    Preview preview;
    std::vector<std::pair<Halo, int>> seen;
    connect(&preview, &Model::changed, this,
            [&] { seen.emplace_back(preview.current()->halo, preview.current()->iteration); });
    QVERIFY(reach(preview, jobAt(1e-4), {6, {20, 20, 11}}));
    QCOMPARE(seen.front(), std::pair(Halo::None, 1));
    QCOMPARE(seen.back(), std::pair(Halo::Full, 6));
    QVERIFY(std::ranges::is_sorted(seen, {}, &std::pair<Halo, int>::second));
  }

  void fastDeviceKeepsSlicesAndRecomputesOthers() {
    const PreviewJob job = jobAt(1e-12);
    Preview preview;
    QVERIFY(reach(preview, job, {6, {20, 20, 11}}));
    QVERIFY(preview.current()->hasWholeRegion());
    preview.update(job, {3, {20, 20, 11}}, false);
    QVERIFY(preview.complete() && !preview.busy() && !preview.current()->hasWholeRegion());
    const Picture slices = preview.current()->estimate;
    preview.update(job, {3, {21, 20, 11}}, false);
    QVERIFY(!preview.complete());
    QVERIFY(reach(preview, job, {3, {21, 20, 11}}));
    const Patch& whole = preview.current()->estimate.front();
    for (const Patch& slice : slices) {
      const Box inRegion{slice.origin - whole.origin, slice.box().extent};
      QCOMPARE_LT(relativeError(*slice.voxels, crop(*whole.voxels, inRegion)), 1e-6);
    }
  }

  void defaultBoxFollowsTheDevicesSpeed() {
    const auto extentAt = [](double secondsPerVoxel) {
      return interactiveExtent(
          {bareJob(secondsPerVoxel, {512, 512, 64}, widefieldPsf({21, 21, 15}))});
    };
    QVERIFY((extentAt(1e-10) == Index3{512, 512, 64}));
    QVERIFY((extentAt(1e-3) == Index3{64, 64, 32}));
    QVERIFY(extentAt(2e-8).x > 64 && extentAt(2e-8).x < 512);
  }

  void boxStaysInTheStackAndAroundTheCrosshair() {
    const Index3 extent{50, 40, 30};
    Position position;
    position.reset({.extent = extent});
    PreviewBox box(position);
    box.reset(extent);
    std::mt19937 random(5);
    const auto any = [&] {
      std::uniform_int_distribution<std::int64_t> number(-20, 70);
      return Index3{number(random), number(random), number(random)};
    };
    for (int round = 0; round < 300; ++round) {
      round % 3 == 0 ? box.setBox({any(), any()}) : position.setCrosshair(any());
      box.update({});
      QVERIFY(wholeBox(extent).contains(*box.box()));
      QVERIFY(box.box()->contains(position.crosshair()));
    }
  }

  void contrastStaysPutOnceFitted() {
    Contrast contrast;
    contrast.follow(Side::Raw, patchOf(randomVolume({30, 30, 30}, 1, 100, 200)), true);
    const Limits fitted = contrast.tone(Side::Raw, 0).limits;
    QVERIFY(std::abs(fitted.low - 100) < 1 && std::abs(fitted.high - 200) < 1);
    contrast.follow(Side::Raw, patchOf(randomVolume({30, 30, 30}, 1, 0, 900)), true);
    QVERIFY(contrast.tone(Side::Raw, 0).limits == fitted);
    contrast.setBackground(0, 90);
    contrast.setSameScale(true);
    QCOMPARE(contrast.tone(Side::Result, 0).limits.high, fitted.high - 90);
    contrast.fit();
    QCOMPARE_GT(contrast.tone(Side::Raw, 0).limits.high, 890);
  }

  void stackOpensOnThePlaneWithTheSample() {
    QCOMPARE(mostTellingPlane(patchOf(gaussianVolume({9, 9, 40}, {4, 4, 7}, {1, 1, 2})), 20), 7);
    QCOMPARE(mostTellingPlane(patchOf(randomVolume({19, 19, 40}, 1)), 20), 20);
  }

  void overviewKeepsSingleBrightVoxels() {
    const Patch patch = patchOf(makeVolume({1000, 7, 200}, [](Index3 at) {
      return at == Index3{999, 3, 0} ? 50 : at.y == 1 ? std::nan("") : 1;
    }));
    const Index3 extent = patch.overview->extent();
    QVERIFY(extent.x < 1000 && extent.z < 200);
    QCOMPARE((*patch.overview)[(Index3{extent.x - 1, 3, 0})], 50.0F);
    QVERIFY(std::isfinite(patch.histogram->usable.high));
  }

  void thinnedSlicesShowTheCoverWhereItLies() {
    const Patch base = patchOf(makeVolume({23, 19, 17}, [](Index3) { return 51; }));
    const Box covered{{5, 4, 3}, {9, 8, 7}};
    const Patch cover =
        patchOf(makeVolume(covered.extent, [](Index3) { return 102; }), covered.origin);
    const Look look{{{{base}, {}, {{0, 255}}}}, {{{cover}, {}, {{0, 255}, 1, ColourMap::Green}}}};
    for (const int normal : kAxes) {
      const SliceGrid grid{normal, sliceOf({{1, 2, 1}, {22, 17, 16}}, normal, 6), {3, 2, 4}};
      const RgbImage image = paintSlice(look, grid);
      for (std::int64_t pixel = 0; pixel < std::ssize(image.pixels); ++pixel) {
        Index3 at = grid.box.origin;
        at[acrossAxis(normal)] += pixel % image.width * grid.stride[acrossAxis(normal)];
        at[downAxis(normal)] += pixel / image.width * grid.stride[downAxis(normal)];
        QVERIFY((image.pixels[pixel] == (covered.contains(at) ? Rgb{0, 102, 0} : Rgb{51, 51, 51})));
      }
    }
  }
};

QTEST_GUILESS_MAIN(ModelsTest)
#include "models_test.moc"
