// Auto, the report and the solver's controls, in the real window.

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <random>

#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/widgets/plot.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class QualityWindowTest : public QObject {
  Q_OBJECT

  Folder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  const Recipe& recipe() { return session().recipe.value(); }

  bool waitForQuality() {
    const bool done =
        waitUntil([&] { return !session().quality.busy() && !session().automatic.searching(); });
    user_->settle();
    return done;
  }

  void chooseNext(const QString& box) {
    QTest::keyClick(user_->find<QComboBox>(box), Qt::Key_Down);
    user_->settle();
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    const Volume light = beads({40, 36, 16}, confocalPsf(), 1);
    std::mt19937 random(1);
    folder_.write("stack.tif", makeVolume(light.extent(), [&](Index3 at) {
                    return std::poisson_distribution<int>(light[at])(random);
                  }));
    folder_.write("psf.tif", confocalPsf());
  }

  void init() {
    user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")});
    session().open({.stack = folder_ / "stack.tif", .psfs = {folder_ / "psf.tif"}});
    QVERIFY(user_->waitForPreview());
  }

  void cleanup() { user_.reset(); }

  void autoStartsByItselfAndASliderTakesOver() {
    QVERIFY(waitForQuality());
    const Recipe chosen = recipe();
    QVERIFY(chosen.iterations && isRegularised(chosen.solver) && !session().recipe.canUndo());
    QCOMPARE(user_->find<QLineEdit>("iterations")->text().toInt(), iterationsOf(chosen));
    const auto* plot = static_cast<Plot*>(user_->find<QWidget>("auto-curves"));
    QVERIFY(!plot->isHidden() && !plot->chart().curves.empty());

    user_->type("iterations", "7");
    user_->type("background", "95");
    QVERIFY(!session().automatic.searching());
    QVERIFY(recipe().iterations == 7 && recipe().solver == chosen.solver);
    user_->trigger("undo");
    user_->trigger("undo");
    QVERIFY(waitForQuality());
    QVERIFY(recipe() == chosen);
  }

  void anotherAccelerationHasAutoChooseAgain() {
    QVERIFY(waitForQuality());
    QTest::keyClick(user_->find<QComboBox>("acceleration"), Qt::Key_End);
    QVERIFY(waitUntil([&] { return session().automatic.searching(); }));
    QVERIFY(waitForQuality());
    QVERIFY(recipe().solver.acceleration == Acceleration::None);
    QVERIFY(recipe().iterations && !session().recipe.leftToAuto().empty());
  }

  void aSliderOrCancelStopsTheSearch() {
    user_->type("background", "95");
    QVERIFY(waitUntil([&] { return session().automatic.searching(); }));
    user_->type("iterations", "7");
    QVERIFY(!session().automatic.searching());
    QVERIFY(user_->waitForPreview());
    QVERIFY(recipe().iterations == 7 && !isRegularised(recipe().solver));

    user_->trigger("auto");
    QVERIFY(session().automatic.searching());
    session().cancel();
    QVERIFY(waitForQuality());
    QVERIFY(!isRegularised(recipe().solver) && session().recipe.leftToAuto().empty());
    user_->trigger("auto");
    QVERIFY(waitForQuality());
    QVERIFY(isRegularised(recipe().solver));
  }

  void cancelDoesNotSwitchAutoOffForTheNextStack() {
    user_->type("background", "95");
    QVERIFY(waitUntil([&] { return session().automatic.searching(); }));
    session().cancel();
    QVERIFY(waitForQuality());
    QVERIFY(session().recipe.leftToAuto().empty());
    session().open({.stack = folder_.write("next.tif", readFrame(folder_ / "stack.tif"))});
    QVERIFY(waitUntil([&] { return session().stackPath().filename() == "next.tif"; }));
    QVERIFY(!session().recipe.leftToAuto().empty());
  }

  void deconvolveWaitsForAutoAndGivesTheCommandLinesResult() {
    user_->type("background", "95");
    QVERIFY(
        waitUntil([&] { return session().automatic.searching() && session().canDeconvolve(); }));
    session().deconvolve();
    QVERIFY(waitUntil([&] { return session().resultIsCurrent(); }));
    QVERIFY(user_->waitForJob());
    QCOMPARE(
        runIn(folder_ / "",
              "limpid deconvolve stack.tif --psf psf.tif --background 95 --device cpu -o out.tif")
            .status,
        0);
    QCOMPARE_LT(relativeError(shownVoxels(session()), readFrame(folder_ / "out.tif")), 1e-5);
  }

  void aResultIsNotDeconvolvedAgainUnasked() {
    QCOMPARE(
        runIn(folder_ / "",
              "limpid deconvolve stack.tif --psf psf.tif --iterations 3 --device cpu -o sharp.tif")
            .status,
        0);
    session().open(
        {.stack = folder_ / "sharp.tif", .psfs = {folder_ / "psf.tif"}, .reading = Reading{}});
    QVERIFY(waitUntil([&] { return session().automatic.refused(); }));
    QVERIFY(!session().canDeconvolve());
    user_->type("iterations", "4");
    QVERIFY(session().canDeconvolve());
  }

  void takingOverOneChannelLeavesTheOtherToAuto() {
    const Volume counts = readFrame(folder_ / "stack.tif");
    session().open({.stack = folder_.write("two.tif", {.extent = counts.extent(), .channels = 2},
                                           [&](Frame) { return toFloat(counts); }),
                    .psfs = {folder_ / "psf.tif"}});
    QVERIFY(waitUntil(
        [&] { return session().stack().channels == 2 && session().automatic.searching(); }));
    session().channels.setLinked(false);
    user_->type("iterations", "7");
    QVERIFY(waitForQuality());
    const std::vector<ChannelSettings> channels = session().channels.all();
    QVERIFY(channels[0].iterations == 7 && !isRegularised(channels[0].solver));
    QVERIFY(isRegularised(channels[1].solver));
    user_->type("iterations", "9");
    QVERIFY(!session().automatic.searching() && session().channels.all()[1] == channels[1]);
  }

  void reportFollowsItsResult() {
    user_->type("iterations", "4");
    user_->type("gain", "1");
    user_->click("deconvolve");
    QVERIFY(user_->waitForJob());
    user_->type("iterations", "5");
    user_->trigger("report");
    QVERIFY(waitForQuality());
    QVERIFY(user_->find<QLabel>("report-state")->text().contains("last result"));
    user_->click("copy-methods");
    QVERIFY(QGuiApplication::clipboard()->text().contains("4 iterations"));
    user_->trigger("save-report");
    QVERIFY(user_->chooseFile(folder_ / "report"));
    QVERIFY(waitUntil([&] { return exists(folder_ / "report.html"); }));
    VERIFY_CONTAINS(readBytes(folder_ / "report.html"), "Resolution in XY");

    session().deconvolve();
    QVERIFY(user_->waitForJob());
    QVERIFY(user_->window().findChild<QWidget*>("copy-methods") == nullptr);
  }

  void everyKindAndProjectorCanBeChosen() {
    user_->type("iterations", "20");
    user_->click("add-term");
    for (const RegulariserKind& kind : regulariserKinds()) {
      chooseNext("regulariser");
      QCOMPARE(recipe().solver.regularisers.at(0).kind, kind.name);
      const std::vector<SweepAxis> axes = sweepAxes(recipe());
      QCOMPARE(axes.at(1).name(), kind.shape.name.empty() ? "Iterations" : toQt(kind.shape.name));
      QVERIFY(user_->waitForPreview());
    }
    user_->click("remove-term");
    chooseNext("back-projector");
    QCOMPARE(recipe().solver.backProjector, BackProjector::Butterworth);
    QVERIFY(waitForQuality());
    QCOMPARE_LE(iterationsOf(recipe()), 5);
  }
};

QTEST_MAIN(QualityWindowTest)
#include "quality_window_test.moc"
