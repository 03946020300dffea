// The Steps panel, worked as a user would.

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTest>

#include "tests/engine/scenes.h"
#include "tests/support/files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class StepsPanelTest : public QObject {
  Q_OBJECT

  Folder folder_;
  const Scan scan_{.extent = {40, 20, 17}};
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  const Recipe& recipe() { return session().recipe.value(); }

  bool open(const std::filesystem::path& stack) {
    session().open({.stack = stack});
    return waitUntil([&] { return !session().opening() && session().raw.ready(); });
  }

  bool openScan() {
    Volume voxels = scan_.record({{scan_.middle(), {0.3, 0.3, 0.3}, 900}}, 100);
    return open(folder_.write("scan.tif", std::move(voxels)));
  }

  void add(const QString& step) {
    user_->trigger("add-" + step);
    user_->settle();
  }

  double errorOfPreview() {
    if (!user_->waitForPreview()) {
      return 1;
    }
    Recipe inBox = recipe();
    inBox.region = session().box.box();
    return relativeError(shownVoxels(session()), deconvolved(session().stackPath(), inBox, "cpu",
                                                             session().position.frame()));
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() { user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")}); }
  void cleanup() { user_.reset(); }

  void deskewsPreviewsAndExportsWithoutAPsf() {
    QVERIFY(openScan());
    add("deskew");
    user_->type("deskew-angle", "29");
    user_->click("deskew-rotate");
    QVERIFY(recipe().after == Steps({step::Deskew{.angle = 29, .rotate = true}}));
    QCOMPARE_LT(errorOfPreview(), 1e-6);
    QCOMPARE(user_->find<QPushButton>("deconvolve")->text(), "Apply steps");

    user_->click("deconvolve");
    QVERIFY(user_->waitForJob());
    user_->click("save");
    QVERIFY(user_->chooseFile(folder_ / "straight.tif"));
    QVERIFY(user_->waitForJob());
    const Volume saved = readFrame(folder_ / "straight.tif");
    QCOMPARE(relativeError(saved, deconvolved(session().stackPath(), recipe())), 0.0);
    const Volume& shown = *session().raw.picture().at(0).voxels;
    const auto whereMeasured = [&](const Volume& volume) {
      return makeVolume(saved.extent(),
                        [&](Index3 at) { return std::isnan(shown[at]) ? 0 : volume[at]; });
    };
    QVERIFY(std::ranges::any_of(shown.voxels(), [](float value) { return std::isnan(value); }));
    QCOMPARE(relativeError(whereMeasured(shown), whereMeasured(saved)), 0.0);

    user_->click("deskew-remove");
    QVERIFY(waitUntil([&] { return session().shownStack().extent == scan_.extent; }));
    QCOMPARE_LT(errorOfPreview(), 1e-6);
  }

  void thePreviewIsTheJobOnEitherSideOfTheSolve() {
    QVERIFY(openScan());
    add("deskew");
    add("gaussian");
    user_->type("gaussian-sigma", "0.05, 0.05, 0");
    session().open({.psfs = {folder_.write("psf.tif", confocalPsf())}});
    QVERIFY(waitUntil([&] { return recipe().method == MethodKind::Deconvolve; }));
    user_->settle();
    user_->type("iterations", "4");
    QCOMPARE_LT(errorOfPreview(), 1e-5);
    session().box.setBox({{20, 4, 3}, {25, 10, 8}});
    QCOMPARE_LT(errorOfPreview(), 1e-5);

    user_->click("deskew-earlier");
    QCOMPARE(recipe().before.size(), 1U);
    QCOMPARE_LT(errorOfPreview(), 1e-5);
    user_->trigger("residual");
    QVERIFY(user_->waitForPreview());
    QCOMPARE(session().shown().residual.at(0).box(), *session().box.box());

    session().recipe.edit([](Recipe& r) { r.method = MethodKind::Denoise; });
    QCOMPARE_LT(errorOfPreview(), 1e-5);
  }

  void typedTextKeepsEveryLetterAndReachesAShortcut() {
    QVERIFY(openScan());
    add("deskew");
    auto* angle = user_->find<QLineEdit>("deskew-angle");
    user_->window().activateWindow();
    angle->setFocus();
    QTRY_VERIFY(angle->hasFocus());
    angle->selectAll();
    QTest::keyClicks(angle, "r f");
    QCOMPARE(angle->text(), "r f");

    QVERIFY(user_->waitForPreview());
    angle->selectAll();
    QTest::keyClicks(angle, "25");
    QTest::keyClick(angle, Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(recipe().after == Steps({step::Deskew{25}}));
    QVERIFY(waitUntil([&] { return !session().result.busy(); }));
    QVERIFY(!session().result.exists() || session().result.recipe().after == recipe().after);
  }

  void showsScoresAndPoorMatches() {
    QVERIFY(open(folder_.write("movie.tif", {.extent = kField, .timePoints = 3}, [](Frame frame) {
      const Spots beads = moved(scatteredBeads(frame.time == 2 ? 0 : 30), {2.0 * frame.time, 0, 0});
      return noisy(paint(beads, kField, {}, 100), frame.time);
    })));
    session().position.setFrame({.time = 1});
    add("drift");
    QCOMPARE_LT(errorOfPreview(), 1e-6);
    const std::string list =
        user_->find<QPlainTextEdit>("measurements")->toPlainText().toStdString();
    VERIFY_CONTAINS(list, "Time point 2: shift");
    VERIFY_CONTAINS(list, "Time point 3 (POOR)");
    VERIFY_CONTAINS(notesOn(session(), Note::Topic::Steps), "poor match");

    add("average");
    QVERIFY(waitUntil([&] { return session().shownStack().timePoints == 1; }));
    QCOMPARE_LT(errorOfPreview(), 1e-6);
  }

  void badSettingsAreExplainedAndLoseNothing() {
    QVERIFY(openScan());
    add("transform");
    writeBytes(folder_ / "m.csv", "1,0,0,0.2\r\n0,1,0,0\r\n0,0,1,0\r\n");
    user_->click("transform-matrix-choose");
    QVERIFY(user_->chooseFile(folder_ / "m.csv"));
    const Steps loaded{step::Transform{{translation({0.2, 0, 0})}}};
    QVERIFY(recipe().after == loaded);

    user_->settle();
    auto* editor = user_->find<QPlainTextEdit>("transform-matrix");
    editor->selectAll();
    editor->insertPlainText("0 0 0 0\n0 1 0 0\n0 0 1 0");
    user_->click("transform-apply");
    VERIFY_CONTAINS(user_->find<QLabel>("transform-refusal")->text().toStdString(), "singular");
    QVERIFY(recipe().after == loaded);

    add("crop");
    user_->type("crop-box", "0:99,0:5,0:5");
    QVERIFY(waitUntil([&] { return !session().steps.problem().isEmpty(); }));
    VERIFY_CONTAINS(notesOn(session(), Note::Topic::Steps), "outside the stack");
    QVERIFY(!session().canDeconvolve());
    user_->trigger("undo");
    QVERIFY(user_->waitForPreview());
    session().box.setBox({{2, 3, 4}, {9, 8, 7}});
    user_->settle();
    user_->click("crop-take");
    QVERIFY(waitUntil([&] { return session().shownStack().extent == Index3{9, 8, 7}; }));
  }
};

QTEST_MAIN(StepsPanelTest)
#include "steps_panel_test.moc"
