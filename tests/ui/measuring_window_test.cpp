#include <QComboBox>
#include <QImage>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/model/profiles.h"
#include "ui/view/ortho_view.h"
#include "ui/view/slice_pane.h"
#include "ui/widgets/plot.h"

namespace limpid::test {

using namespace ui;

namespace {

constexpr Index3 kExtent{48, 40, 25};

/// A bead off the middle plane that grows brighter with time.
Volume beadAt(Frame frame) {
  const Volume shape = gaussianVolume(kExtent, {24, 20, 10}, {3, 3, 2.5});
  return makeVolume(kExtent,
                    [&](Index3 at) { return 100 + (400.0 + 100 * frame.time) * shape[at]; });
}

}  // namespace

class MeasuringWindowTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  void start() { user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")}); }

  SlicePane* pane(const QString& name) {
    return static_cast<SlicePane*>(user_->find<QWidget>(name));
  }
  const Chart& chart() { return static_cast<Plot*>(user_->find<QWidget>("profile"))->chart(); }

  QPoint pixelOf(const QString& name, Index3 voxel) {
    return pane(name)->sliceGeometry().toPixel(centreOf(voxel)).toPoint();
  }

  int greyAt(const QString& name, Index3 voxel) {
    user_->settle();
    return pane(name)
        ->canvas()
        ->grab()
        .toImage()
        .pixelColor(pixelOf(name, voxel) * pane(name)->devicePixelRatio())
        .red();
  }

  Outcome run(const std::string& line) const { return runIn(folder_ / "", "limpid " + line); }

  bool showsResult() {
    const bool shown = waitUntil([&] {
      return session().shown().kind == Shown::Kind::Final && session().result.frames().ready() &&
             session().raw.ready();
    });
    user_->settle();
    return shown;
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    MemoryStack stack({.extent = kExtent, .timePoints = 3, .voxelSize = {0.1, 0.1, 0.2}});
    for (const std::int64_t time : {0, 1, 2}) {
      stack.write({time}, {}, beadAt({time}));
    }
    writeStack(folder_ / "bead.tif", stack);
    writeVolume(folder_ / "psf.tif", gaussianVolume({17, 17, 13}, {8, 8, 6}, {2, 2, 1.5}),
                {0.1, 0.1, 0.2});
    QCOMPARE(run("deconvolve bead.tif --psf psf.tif --iterations 40 --background 100 -o sharp.tif")
                 .status,
             0);
  }

  void init() {
    start();
    QVERIFY(user_->open({.stack = folder_ / "sharp.tif"}) && showsResult());
    session().position.setCrosshair({24, 20, 10});
  }

  void cleanup() { user_.reset(); }

  void aResultOpensBesideItsRawStack() {
    QCOMPARE(session().stackPath().filename(), "bead.tif");
    QVERIFY(pane("XY reference")->isVisible());
    QCOMPARE(relativeError(shownVoxels(session()), readFrame(folder_ / "sharp.tif")), 0);
    QVERIFY(session().preview.of(0).current() == nullptr && !session().result.unsaved());
    QVERIFY(waitUntil([&] { return user_->find<QAction>("report")->isEnabled(); }));
    // Its settings are not the next stack's.
    QVERIFY(user_->open({.stack = folder_ / "bead.tif"}));
    QVERIFY(session().recipe.asked() == Recipe());
  }

  void aResultAloneIsNotDeconvolvedAgain() {
    rename(folder_ / "bead.tif", folder_ / "bead.hidden");
    QVERIFY(user_->open({.stack = folder_ / "sharp.tif"}));
    rename(folder_ / "bead.hidden", folder_ / "bead.tif");
    QVERIFY(!session().deconvolves() && !session().canDeconvolve());
    user_->click("remedy-raw-stack");
    QVERIFY(user_->chooseFile(folder_ / "psf.tif"));
    QVERIFY(waitUntil([&] { return user_->bannerText().contains("not made from"); }));
    user_->click("remedy-raw-stack");
    QVERIFY(user_->chooseFile(folder_ / "bead.tif") && showsResult());
  }

  void theProfileMeasuresInAnyPane() {
    user_->trigger("result");
    for (const auto& [name, from, to, fwhm] :
         {std::tuple("XY", Index3{4, 20, 10}, Index3{44, 20, 10}, 0.706),
          {"XZ", {24, 20, 0}, {24, 20, 24}, 1.177},
          {"YZ", {24, 2, 10}, {24, 38, 10}, 0.706}}) {
      user_->trigger("profile");
      user_->settle();
      QTest::mousePress(pane(name), Qt::LeftButton, {}, pixelOf(name, from));
      QTest::mouseMove(pane(name), pixelOf(name, to));
      QTest::mouseRelease(pane(name), Qt::LeftButton, {}, pixelOf(name, to));
      user_->settle();
      QCOMPARE_LT(std::abs(chart().curves.at(0).bar.value_or(QLineF()).length() / fwhm - 1), 0.02);
      QCOMPARE_LT(chart().curves.at(1).bar.value_or(QLineF()).length(), 0.95 * fwhm);
      QVERIFY(pane(name)->marks().line);
    }
  }

  void theProfileHasACursorAWidthAndATable() {
    user_->trigger("profile");
    user_->choose("profile-line", "Along Z");
    user_->type("profile-width", "3");
    QTest::mouseClick(user_->find<QWidget>("profile"), Qt::LeftButton);
    user_->settle();
    const double cursor = chart().marker.value_or(0);
    QCOMPARE_LT(std::abs(cursor - 2.4), 0.3);
    const Volume raw = beadAt({});
    const std::int64_t z = std::llround(cursor / 0.2);
    VERIFY_CONTAINS(
        chart().curves.at(0).name.toStdString(),
        formatValue((raw[{23, 20, z}] + raw[{24, 20, z}] + raw[{25, 20, z}]) / 3).toStdString());
    user_->click("save-profile");
    QVERIFY(user_->chooseFile(folder_ / "line.csv"));
    QVERIFY(waitUntil([&] { return exists(folder_ / "line.csv"); }));
    QCOMPARE(readBytes(folder_ / "line.csv"),
             run("profile sharp.tif --show both --from 24,20,0 --to 24,20,24 --width 3").output);
  }

  void theFigureIsTheCommandLines() {
    session().contrast.setLimits(Side::Raw, 0, {100, 700});
    session().contrast.setLimits(Side::Result, 0, {0, 2000});
    user_->trigger("export-figure");
    user_->choose("figure-view", "Orthogonal views");
    user_->choose("figure-through", "One for each time point");
    user_->type("figure-width", "900");
    QVERIFY(
        waitUntil([&] { return user_->find<QLabel>("figure-size")->text().startsWith("900 ×"); }));
    user_->click("save-figure");
    QVERIFY(user_->chooseFile(folder_ / "film.png"));
    QVERIFY(waitUntil([&] { return exists(folder_ / "film-t003.png"); }));
    run("figure sharp.tif --show both --view ortho --at 24,20,10 --time 3 --width 900 --limits "
        "0:2000 --raw-limits 100:700 -o one.png");
    const QImage saved(pathToQt(folder_ / "film-t003.png"));
    QCOMPARE(saved.width(), 900);
    QCOMPARE(saved, QImage(pathToQt(folder_ / "one.png")));
  }

  void panesProjectPlayAndFillTheWindow() {
    user_->trigger("raw");
    session().contrast.setLimits(Side::Raw, 0, {100, 700});
    session().position.setCrosshair({2, 2, 24});
    QCOMPARE(greyAt("XY", {24, 20, 24}), 0);
    user_->press(Qt::Key_M);
    QVERIFY(waitUntil([&] { return session().rawProjection.isCurrent(); }));
    QCOMPARE(greyAt("XY", {24, 20, 24}), 170);
    QCOMPARE(greyAt("YZ", {2, 20, 10}), 170);

    user_->click("play");
    QVERIFY(waitUntil([&] { return session().position.frame().time == 2; }));
    QVERIFY(waitUntil([&] { return session().position.frame().time == 0; }));
    user_->click("play");
    QVERIFY(!session().player.isPlaying());

    for (const char* name : {"XZ", "3D"}) {
      auto* chosen = user_->find<QWidget>(name);
      const QSize usual = chosen->size();
      QTest::mouseDClick(chosen, Qt::LeftButton);
      user_->settle();
      QCOMPARE(chosen->size(), user_->window().centralWidget()->size());
      user_->press(Qt::Key_Escape);
      QCOMPARE(chosen->size(), usual);
    }
  }
};

}  // namespace limpid::test

QTEST_MAIN(limpid::test::MeasuringWindowTest)
#include "measuring_window_test.moc"
