// The real window, from opening a stack to saving its result.

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTest>
#include <QToolButton>
#include <fstream>
#include <random>

#include "core/image/stack.h"
#include "core/recipe/recipe_file.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/systems.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/widgets/section.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class WindowTest : public QObject {
  Q_OBJECT

  Folder folder_;
  std::filesystem::path stack_;
  std::filesystem::path hyperstack_;
  std::filesystem::path psf_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  const Recipe& recipe() { return session().recipe.value(); }

  void restart(std::optional<std::int64_t> resultMemory = {}) {
    user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json"), resultMemory});
  }

  double errorOfShown(const std::filesystem::path& stack) {
    return relativeError(shownVoxels(session()),
                         deconvolved(stack, recipe(), "cpu", session().position.frame()));
  }

  int previewReached() {
    return session().preview.of(session().position.frame().channel).reached();
  }

  bool startEndlessJob() {
    user_->type("iterations", "100000");
    user_->click("deconvolve");
    return waitUntil([&] { return session().result.progress() > 0; });
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    const Index3 extent{37, 30, 11};
    stack_ =
        folder_.write(allowedName("it's <b>a stack.tif").c_str(), beads(extent, confocalPsf(), 1));
    hyperstack_ = folder_.write(
        "hyperstack.tif", {.extent = extent, .channels = 2, .timePoints = 2},
        [&](Frame f) { return beads(extent, confocalPsf(), 2 * f.time + f.channel); });
    psf_ = folder_.write("psf.tif", confocalPsf());
  }

  void init() {
    std::filesystem::remove(folder_ / "settings.json");
    restart();
  }

  void cleanup() { user_.reset(); }

  void goesFromOpenToSave() {
    user_->click("open");
    QVERIFY(user_->chooseFile(hyperstack_));
    QVERIFY(waitUntil([&] { return session().raw.ready(); }));
    user_->click("choose-psf");
    QVERIFY(user_->chooseFile(psf_));
    user_->type("iterations", "6");
    user_->click("add-term");
    user_->type("p", "0.8");
    user_->type("weight", "1e-2");
    QVERIFY(user_->waitForPreview());
    QCOMPARE(user_->window().size(), QSize(1366, 768));
    user_->click("deconvolve");
    QVERIFY(user_->waitForJob());
    QVERIFY(user_->window().isWindowModified());
    user_->trigger("save");
    QVERIFY(user_->chooseFile(folder_ / "saved"));
    QVERIFY(user_->waitForJob());
    QVERIFY(!user_->window().isWindowModified());
    const Recipe typed{.psfs = {psf_}, .iterations = 6, .solver = {.regularisers = {{0.8, 0.01}}}};
    for (const Frame frame : {Frame{0, 0}, Frame{1, 1}}) {
      QCOMPARE_LT(relativeError(readFrame(folder_ / "saved.tif", frame),
                                deconvolved(hyperstack_, typed, "cpu", frame)),
                  1e-5);
    }
    QVERIFY(loadRecipe(folder_ / "saved.tif") == typed);
  }

  void recipeAndCommandLineGiveTheSameResult() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->click("add-term");
    user_->click("advanced");
    user_->click("psf-as-is");
    user_->click("skip-saturated");
    user_->click("skip-hot-pixels");
    user_->type("background", "95");
    user_->type("noise-floor", "7");
    user_->type("voxel-size-x", "0.1");
    user_->type("voxel-size-y", "0.1");
    user_->type("voxel-size-z", "0.3");
    user_->type("box-x", "12");
    QTest::keyClick(user_->find<QComboBox>("acceleration"), Qt::Key_Down);
    QTest::keyClick(user_->find<QComboBox>("boundary"), Qt::Key_Down);
    const Recipe chosen{
        .psfs = {psf_},
        .psfAsIs = true,
        .iterations = 20,
        .backgrounds = {95},
        .noiseFloors = {7},
        .camera = {.skipSaturated = false, .skipHotPixels = false},
        .solver = {Acceleration::Preconditioned, Boundary::Periodic, {kFirstRegulariser}},
        .voxelSize = {0.1, 0.1, 0.3}};
    QVERIFY(recipe() == chosen);
    QVERIFY(user_->waitForPreview());
    user_->click("deconvolve");
    user_->trigger("copy-command");
    user_->trigger("save-recipe");
    QVERIFY(user_->chooseFile(folder_ / "recipe.json"));
    QVERIFY(user_->waitForJob());
    QVERIFY(waitUntil([&] { return exists(folder_ / "recipe.json"); }));

    const std::string byRecipe =
        "limpid deconvolve \"" + pathToText(stack_) + "\" --recipe recipe.json -o by-recipe.tif";
    QCOMPARE(runIn(folder_ / "", byRecipe).status, 0);
    QCOMPARE(runScript(folder_ / "", QApplication::clipboard()->text().toStdString()).status, 0);
    for (const char* name : {"by-recipe.tif", "it's <b>a stack-deconvolved.tif"}) {
      QCOMPARE_LT(
          relativeError(readFrame(folder_ / allowedName(name).c_str()), shownVoxels(session())),
          1e-4);
    }

    session().recipe.replace({});
    user_->drop(folder_ / "recipe.json", user_->window());
    QVERIFY(waitUntil([&] { return !session().opening(); }));
    QVERIFY(recipe() == chosen);
  }

  void stormOfSliderMovesEndsOnTheLastValue() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->click("add-term");
    const std::array sliders{user_->find<QSlider>("iterations"), user_->find<QSlider>("weight"),
                             user_->find<QSlider>("p")};
    std::mt19937 random(7);
    for (int move = 0; move < 150; ++move) {
      sliders[random() % 3]->setValue(static_cast<int>(random() % 38));
      if (move % 3 == 0) {
        QTest::qWait(static_cast<int>(random() % 4));
      }
    }
    user_->settle();
    sliders[0]->setValue(11);
    sliders[1]->setValue(60);
    sliders[2]->setValue(28);
    QVERIFY(user_->waitForPreview());
    QCOMPARE(summarise(recipe()), "12 iterations, p = 1.5 at 0.01");
    QCOMPARE_LT(errorOfShown(stack_), 1e-5);
  }

  void clickBesideTheGrooveMovesTheSlider() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    auto* slider = user_->find<QSlider>("iterations");
    QTest::mouseClick(slider, Qt::LeftButton, {}, {slider->width() / 2, 1});
    QCOMPARE_LE(std::abs(iterationsOf(recipe()) - 75), 2);
  }

  void backgroundIsSetForThePresentChannelAlone() {
    QVERIFY(user_->openAndPreview(hyperstack_, psf_));
    user_->type("background", "95");
    QVERIFY(session().channels.all().at(0).camera.background == 95.0);
    QVERIFY(!session().channels.all().at(1).camera.background);
    QVERIFY(user_->waitForPreview());
    user_->click("estimate-background");
    QVERIFY(recipe() == (Recipe{.psfs = {psf_}, .iterations = 20}));
  }

  void commandsTakeAHalfEnteredNumber() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    auto* field = user_->find<QLineEdit>("background");
    user_->window().activateWindow();
    field->setFocus();
    QTRY_VERIFY(field->hasFocus());
    field->selectAll();
    QTest::keyClicks(field, "50");
    QTest::keyClick(field, Qt::Key_Return, Qt::ControlModifier);
    QVERIFY(user_->waitForJob());
    QVERIFY(session().result.recipe().backgrounds == ChannelValues{50});
    QTest::keyClick(field, Qt::Key_Z, Qt::ControlModifier);
    QVERIFY(recipe().backgrounds.empty());
  }

  void resultIsOutOfDateOnceItsPsfFileIsReplaced() {
    const auto psf = folder_.write("changing.tif", confocalPsf());
    QVERIFY(user_->openAndPreview(stack_, psf));
    user_->click("deconvolve");
    QVERIFY(user_->waitForJob());
    QVERIFY(session().resultIsCurrent());
    std::filesystem::remove(psf);
    session().open({.psfs = {folder_.write("changing.tif", widefieldPsf({9, 9, 7}))}});
    QVERIFY(waitUntil([&] { return !session().opening() && !session().inputs.psfs().empty(); }));
    QVERIFY(!session().resultIsCurrent());
  }

  void badNumbersAreRefusedAndEditsUndone() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->type("iterations", "9");
    for (const char* bad : {"0", "2.5", "many", "nan", "1e9"}) {
      user_->type("iterations", bad);
      QCOMPARE(recipe().iterations, 9);
    }
    user_->press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user_->find<QLineEdit>("iterations")->text(), "20");
    user_->press(Qt::Key_Y, Qt::ControlModifier);
    QCOMPARE(recipe().iterations, 9);
  }

  void changingChannelInMidRunShowsThatChannel() {
    QVERIFY(user_->openAndPreview(hyperstack_, psf_));
    user_->click("composite");
    user_->type("iterations", "100000");
    for (const char* action : {"next-channel", "next-time", "previous-channel", "next-channel"}) {
      QVERIFY(waitUntil([&] { return previewReached() > 1; }));
      user_->trigger(action);
    }
    QVERIFY(startEndlessJob());
    user_->trigger("previous-time");
    user_->type("iterations", "5");
    user_->click("cancel");
    QVERIFY(user_->waitForPreview());
    QVERIFY((session().position.frame() == Frame{0, 1}));
    QCOMPARE_LT(errorOfShown(hyperstack_), 1e-5);
  }

  void openingAnotherFileInMidRunStartsAfresh() {
    QVERIFY(user_->openAndPreview(hyperstack_, psf_));
    user_->trigger("next-channel");
    QVERIFY(startEndlessJob());
    user_->drop(stack_, user_->window());
    QVERIFY(user_->answer(QMessageBox::Discard));
    QVERIFY(waitUntil([&] { return session().stackPath() == stack_; }));
    user_->drop(psf_, *user_->find<QWidget>("psf-panel"));
    QVERIFY(waitUntil([&] { return !session().opening() && previewReached() > 1; }));
    user_->drop(hyperstack_, user_->window());
    user_->drop(stack_, user_->window());
    user_->type("iterations", "4");
    QVERIFY(user_->waitForPreview());
    QVERIFY(!session().result.exists());
    QCOMPARE_LT(errorOfShown(stack_), 1e-5);
  }

  void closingInMidRunLeavesNoFile() {
    restart(0);
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->type("iterations", "100000");
    user_->click("deconvolve");
    create_directory(folder_ / "empty");
    QVERIFY(user_->chooseFile(folder_ / "empty/result.tif"));
    QVERIFY(waitUntil([&] { return session().result.progress() > 0; }));
    QVERIFY(!user_->window().close());
    QVERIFY(user_->answer(QMessageBox::Discard));
    QVERIFY(!user_->window().isVisible());
    restart();
    QVERIFY(is_empty(folder_ / "empty"));

    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->type("iterations", "100000");
    QVERIFY(waitUntil([&] { return previewReached() > 21; }));
    QVERIFY(user_->window().close());
  }

  void failuresLeaveTheWindowUsable() {
    restart(0);
    const auto vanishing = folder_.write("vanishing.tif", readFrame(stack_));
    QVERIFY(user_->openAndPreview(vanishing, psf_));
    std::ofstream(folder_ / "text.tif") << "This is not an image.";
    user_->drop(folder_ / "text.tif", user_->window());
    QVERIFY(waitUntil([&] { return user_->bannerText().contains("text.tif"); }));
    QCOMPARE(session().stackPath(), vanishing);

    resize_file(vanishing, 100);
    user_->click("deconvolve");
    QVERIFY(user_->chooseFile(folder_ / "direct.tif"));
    QVERIFY(user_->waitForJob());
    QVERIFY(user_->bannerText().contains("vanishing.tif"));
    QVERIFY(!exists(folder_ / "direct.tif"));

    user_->drop(stack_, user_->window());
    QVERIFY(waitUntil([&] { return session().stackPath() == stack_; }));
    user_->drop(psf_, *user_->find<QWidget>("psf-panel"));
    QVERIFY(user_->waitForPreview());
    user_->click("deconvolve");
    QVERIFY(user_->chooseFile(folder_ / "direct.tif"));
    QVERIFY(user_->waitForJob());
    QCOMPARE(session().shown().kind, Shown::Kind::Final);
    QVERIFY(!session().result.unsaved() && user_->bannerText().isEmpty());
    QCOMPARE_LT(errorOfShown(stack_), 1e-5);
  }

  void emptyPsfIsExplainedBesideItsControl() {
    const auto empty = folder_.write("zeros.tif", makeVolume({5, 5, 5}, [](Index3) { return 0; }));
    session().open({.stack = stack_, .psfs = {empty}});
    QVERIFY(waitUntil([&] { return !session().inputs.problems().empty(); }));
    user_->settle();
    VERIFY_CONTAINS(notesOn(session(), Note::Topic::Psf), "zeros.tif");
    QVERIFY(static_cast<Section*>(user_->find<QWidget>("psf-panel"))->mark()->isVisible());
    QVERIFY(!user_->find<QAbstractButton>("deconvolve")->isEnabled());
    QVERIFY(QApplication::activeModalWidget() == nullptr);
  }

  void unsavedResultIsNotLostUnasked() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->click("deconvolve");
    QVERIFY(user_->waitForJob());
    user_->drop(hyperstack_, user_->window());
    QVERIFY(user_->answer(QMessageBox::Cancel));
    QVERIFY(!session().opening() && session().result.unsaved());

    const Volume raw = readFrame(stack_);
    QVERIFY(!user_->window().close());
    QVERIFY(user_->answer(QMessageBox::Save));
    QVERIFY(user_->chooseFile(stack_));
    QVERIFY(user_->bannerText().contains("inputs"));
    QCOMPARE(relativeError(readFrame(stack_), raw), 0.0);

    QVERIFY(!user_->window().close());
    QVERIFY(user_->answer(QMessageBox::Save));
    QVERIFY(user_->chooseFile(folder_ / "rescued.tif"));
    QVERIFY(waitUntil([&] { return !user_->window().isVisible(); }));
    QCOMPARE(relativeError(readFrame(folder_ / "rescued.tif"), shownVoxels(session())), 0.0);
  }

  void clickInTheSweepAdoptsThatCell() {
    user_->type("iterations", "3");
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->click("sweep");
    const auto cells = user_->window().findChild<QDialog*>()->findChildren<QToolButton*>();
    QCOMPARE(cells.size(), 15);
    QVERIFY(waitUntil([&] { return cells[3]->isEnabled(); }));
    QTest::mouseClick(cells[3], Qt::LeftButton);
    QCOMPARE(summarise(recipe()), "3 iterations, TV 0.006");
    QVERIFY(user_->waitForPreview());
    QCOMPARE_LT(errorOfShown(stack_), 1e-5);
  }

  void settingsAreRememberedAndResetIfCutOff() {
    QVERIFY(user_->openAndPreview(stack_, psf_));
    user_->trigger("dark-theme");
    QVERIFY(user_->window().close());
    restart();
    QVERIFY(user_->bannerText().isEmpty());
    QCOMPARE_LT(QApplication::palette().window().color().lightness(), 100);
    user_->click("recent");
    QVERIFY(waitUntil([&] { return session().stackPath() == stack_; }));

    resize_file(folder_ / "settings.json", file_size(folder_ / "settings.json") / 2);
    restart();
    QVERIFY(user_->bannerText().contains("reset"));
    QVERIFY(user_->window().findChild<QWidget*>("recent") == nullptr);
    restart();
    QVERIFY(user_->bannerText().isEmpty());
  }

  void sampleOpensWithItsPsf() {
    session().setLive(false);
    user_->click("open-sample");
    QVERIFY(waitUntil([&] { return session().canDeconvolve(); }));
    QCOMPARE(session().stackPath().parent_path(), sampleFolder());
#ifndef Q_OS_WIN
    QVERIFY(pathToQt(session().stackPath()).startsWith(qEnvironmentVariable("XDG_CACHE_HOME")));
#endif
    QCOMPARE(session().stack().type, SampleType::UInt16);

    // It is written again while it is open.
    user_->trigger("open-sample");
    QVERIFY(waitUntil([&] { return session().canDeconvolve(); }));
    QCOMPARE(user_->bannerText(), "");
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
