#include <QFileDialog>
#include <QLineEdit>

#include "core/image/blocks.h"
#include "tests/support/files.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/picture/level_reader.h"
#include "ui/picture/sampling.h"
#include "ui/view/slice_pane.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;
namespace fs = std::filesystem;

namespace {

double positionValue(Index3 at) {
  return at.x + 1000 * at.y + 100000 * at.z;
}

/// 64 GiB of the value 100, with three levels and one chunk of 200s in the middle of the finest.
fs::path writeHugeStore(const fs::path& store) {
  std::string datasets;
  for (const int factor : {1, 8, 64}) {
    fs::create_directories(store / fmt::to_string(factor));
    writeBytes(store / fmt::to_string(factor) / ".zarray",
               fmt::format(R"({{"zarr_format": 2, "shape": [{}, {}, {}], "chunks": [32, 128, 128],
                               "dtype": "|u1", "compressor": null, "fill_value": 100}})",
                           1024 / factor, 8192 / factor, 8192 / factor));
    datasets += fmt::format(R"({}{{"path": "{}"}})", factor == 1 ? "" : ",", factor);
  }
  writeBytes(store / "1" / "16.32.32", std::string(std::size_t{32} * 128 * 128, '\xC8'));
  writeBytes(store / ".zattrs",
             R"({"multiscales": [{"axes": ["z", "y", "x"], "datasets": [)" + datasets + "]}]}");
  return store;
}

}  // namespace

class BrowsingTest : public QObject {
  Q_OBJECT

  Folder folder_;

  /// The preview of a box at the stack's left face, with the frame held or not.
  Volume previewOf(const Recipe& settings, std::int64_t mostFrameBytes) {
    Session session("cpu");
    session.plan.setMemoryLimit(mostFrameBytes);
    session.recipe.replace(settings);
    session.open({.stack = folder_ / "beads.ome.zarr"});
    if (!waitUntil([&] { return session.box.box().has_value(); })) {
      return {};
    }
    session.box.setBox({{0, 60, 4}, {40, 36, 10}});
    const bool done = waitUntil([&] { return previewIsDone(session); });
    return done && session.raw.browses() == (mostFrameBytes == 0) ? toFloat(shownVoxels(session))
                                                                  : Volume();
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    writeVolume(folder_ / "psf.tif", gaussianVolume({7, 7, 7}, {3, 3, 3}, {1, 1, 1}));
    writeVolume(folder_ / "beads.ome.zarr", beads({256, 128, 20}, confocalPsf(), 1));
  }

  void everyNthVoxelIsReadFromAnyFormat() {
    const Box box{{3, 5, 1}, {290, 61, 37}};
    const Index3 stride{131, 3, 5};
    const Volume expected = makeVolume(dividedUp(box.extent, stride), [&](Index3 at) {
      return positionValue(box.origin + scaled(at, stride));
    });
    for (const char* name : {"ramp.tif", "ramp.zarr"}) {
      const auto source =
          openStack(writeVolume(folder_ / name, makeVolume({300, 70, 40}, positionValue)));
      QCOMPARE(relativeError(readEvery(*source, {}, box, stride, {}), expected), 0);
    }
  }

  void aSliceComesFromTheLevelThatSuitsTheZoom() {
    const Volume ramp = makeVolume({1027, 12, 9}, positionValue);
    const LevelReader reader(openStack(writeVolume(folder_ / "levels.zarr", ramp, {1, 1, 1})));
    const Box slice = sliceOf(wholeBox(ramp.extent()), 2, 5);
    const Patch sharp = reader.slab({}, {2, slice, {1, 1, 1}}, {});
    QCOMPARE(valueAt({sharp}, {}, {1026, 7, 5}), positionValue({1026, 7, 5}));

    const Patch coarse = reader.slab({}, {2, slice, {5, 5, 1}}, {});
    QCOMPARE(coarse.step, (Index3{4, 4, 4}));
    QVERIFY(!valueAt({coarse}, {}, {0, 0, 5}));
    const Layer layer{{reader.backdrop({}, 1, {}), coarse}, {}, {{555500, 555500 + 1020}}};
    const RgbImage image = paintSlice({{layer}}, {2, {{400, 4, 5}, {4, 4, 1}}, {4, 4, 1}});
    QCOMPARE(image.pixels.at(0)[0], 100);  // The mean of that block is 555901.5.
  }

  void aPreviewOfAPartIsThatOfTheHeldFrame() {
    Recipe plain{.psfs = {folder_ / "psf.tif"}, .iterations = 4, .backgrounds = {90}};
    Recipe periodic = plain;
    periodic.solver.boundary = Boundary::Periodic;
    Recipe denoising = plain;
    denoising.method = MethodKind::Denoise;
    for (const Recipe& recipe : {plain, periodic, denoising}) {
      const Volume held = previewOf(recipe, 1 << 30);
      QCOMPARE(held.extent(), (Index3{40, 36, 10}));
      const double error = relativeError(previewOf(recipe, 0), held);
      QVERIFY2(error < 0.005, qPrintable(QString::number(error)));
    }
  }

  void aHugeStoreIsOpenedBrowsedAndPreviewed() {
    WindowDriver driver({.device = "cpu"});
    Session& session = driver.session();
    driver.trigger("open");
    QVERIFY(driver.chooseFile(writeHugeStore(folder_ / "huge.ome.zarr")));
    QVERIFY(waitUntil([&] { return session.raw.ready(); }));
    QCOMPARE(session.stackPath(), folder_ / "huge.ome.zarr");
    const auto* pane = static_cast<SlicePane*>(driver.find<QWidget>("XY"));
    QVERIFY(waitUntil([&] { return pane->marks().name.contains("1:"); }));

    session.recipe.replace({.psfs = {folder_ / "psf.tif"}, .psfAsIs = true, .iterations = 30});
    session.box.setBox({{4140, 4140, 520}, {32, 32, 16}});
    QVERIFY(driver.waitForPreview());
    const float middle = shownVoxels(session)[{16, 16, 8}];
    QCOMPARE_LT(std::abs(middle - 100), 1);
    VERIFY_CONTAINS(notesOn(session, Note::Topic::Background), "from a sample");
    QVERIFY(bytesOf(session.raw.picture()) < 256 << 20);
    QCOMPARE(driver.bannerText(), "");
  }
};

QTEST_MAIN(BrowsingTest)
#include "browsing_test.moc"
