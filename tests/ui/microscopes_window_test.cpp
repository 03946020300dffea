#include <QComboBox>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "core/base/platform_settings.h"
#include "core/image/computed_source.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/recipe_file.h"
#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/model/guidance.h"

namespace limpid::test {

using namespace ui;

class MicroscopesWindowTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  void start() { user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")}); }

  const Recipe& recipe() { return session().recipe.value(); }

  /// Auto does not start, since the iterations are given.
  bool openFirst(const std::filesystem::path& stack) {
    return user_->open({.stack = stack, .settings = Recipe{.iterations = 2}});
  }

  std::filesystem::path slide(const char* name, std::vector<ChannelOffset> offsets,
                              unsigned seed = 1) {
    return writeStack(folder_ / name, *imageOf({{80, 64, 15}, std::move(offsets), seed, 20}));
  }

  bool microscopesRest() {
    const bool done = waitUntil([&] { return !session().microscopes.busy(); });
    user_->settle();
    return done;
  }

  bool saveMicroscopeAs(const QString& name) {
    user_->trigger("save-microscope");
    auto* dialog = user_->window().findChild<QInputDialog*>();
    dialog->setTextValue(name);
    dialog->accept();
    return microscopesRest();
  }

  const ChannelOffset blue_{.emission = 460};
  const ChannelOffset red_{{0.2, -0.1, 0.25}, 1.005, 0.3, 610};

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() {
    folder_ = {};
    remove_all(settingsFolder());
    start();
  }

  void cleanup() { user_.reset(); }

  void aSavedMicroscopeIsOfferedAfterARestart() {
    QVERIFY(openFirst(slide("a.ome.tif", {blue_, red_})));
    user_->type("background", "97");
    user_->type("sample-index", "1.4");
    QVERIFY(saveMicroscopeAs("Axio 63x"));
    QCOMPARE(user_->find<QComboBox>("microscope")->currentText(), "Axio 63x");
    user_->trigger("export-microscope");
    QVERIFY(user_->chooseFile(folder_ / "axio.json"));
    QVERIFY(waitUntil([&] { return exists(folder_ / "axio.json"); }));
    user_->trigger("remove-microscope");
    QVERIFY(user_->answer(QMessageBox::Yes) && microscopesRest());
    QCOMPARE(user_->find<QComboBox>("microscope")->count(), 1);
    user_->trigger("import-microscope");
    QVERIFY(user_->chooseFile(folder_ / "axio.json") && microscopesRest());

    start();
    QVERIFY(openFirst(slide("b.ome.tif", {red_, blue_})));
    QVERIFY(user_->find<QPushButton>("use-microscope")->isVisible());
    user_->click("use-microscope");
    QVERIFY(recipe().backgrounds == (ChannelValues{{}, 97}));
    QVERIFY(recipe().psfModel.sampleIndex.empty());
    QVERIFY(user_->open({.stack = slide("c.ome.tif", {red_, blue_}, 2)}));
    QVERIFY(recipe().backgrounds == (ChannelValues{{}, 97}));
    user_->type("na", "1.3");
    user_->settle();
    QCOMPARE(user_->find<QComboBox>("microscope")->currentText(), "Changed: Axio 63x");
  }

  void beadsGiveTheMicroscopeItsCorrection() {
    QVERIFY(openFirst(slide("cell.ome.tif", {red_, blue_}, 2)));
    QVERIFY(saveMicroscopeAs("Axio"));
    user_->trigger("measure-chromatic");
    QVERIFY(user_->chooseFile(slide("beads.ome.tif", {blue_, red_})));
    QVERIFY(waitUntil([&] { return user_->find<QPushButton>("use-chromatic")->isEnabled(); }));
    const auto* table = user_->find<QTreeWidget>("chromatic-table");
    VERIFY_CONTAINS(table->headerItem()->text(5).toStdString(), "Residual");
    QVERIFY(table->topLevelItem(1)->text(5).startsWith("0.0"));
    user_->click("use-chromatic");
    QVERIFY(microscopesRest());
    QCOMPARE_LT(std::abs(chromaticIn(recipe())->offsetsFor(session().stack()).at(0).shift.x - 0.2),
                0.01);
    QVERIFY(*chromaticIn(loadMicroscope("Axio").settings) == *chromaticIn(recipe()));
    QVERIFY(!session().microscopes.isChanged());
  }

  void theQueueRefusesAnotherObjectiveAlsoAfterARestart() {
    QVERIFY(openFirst(slide("a.ome.tif", {blue_, red_})));
    QVERIFY(saveMicroscopeAs("Axio"));
    const auto like = openStack(folder_ / "a.ome.tif");
    StackInfo dry = like->info();
    dry.objective = {.numericalAperture = 0.8, .immersionIndex = 1};
    session().queue.add(
        {writeStack(folder_ / "dry.ome.tif",
                    ComputedSource(dry, [&](Frame frame, const Box& box, const std::stop_token&) {
                      return readVolume(*like, frame, box);
                    }))});
    const auto isRefused = [&] { return session().queue.summary().failed.size() == 1; };
    QVERIFY(waitUntil(isRefused));
    user_->type("background", "97");
    const StackInfo swapped = openStack(slide("b.ome.tif", {red_, blue_}))->info();
    QVERIFY(session().queue.batch().recipeFor(swapped).backgrounds == (ChannelValues{{}, 97}));
    QVERIFY(user_->window().close());
    start();
    QVERIFY(microscopesRest());
    user_->click("resume-queue");
    QVERIFY(waitUntil([&] { return session().hasStack() && isRefused(); }));
    QCOMPARE(session().queue.microscope(), "Axio");
  }

  void dyesFillInTheChannelThatIsNamed() {
    QVERIFY(openFirst(slide("bare.tif", {{}, {}, {}})));
    user_->click("psf-from-model");
    user_->type("na", "1.4");
    user_->choose("immersion-index-medium", "oil");
    user_->choose("dye", "DAPI");
    QCOMPARE(missingForModel(session()), QStringList{"emission of channels 2, 3"});
    user_->trigger("next-channel");
    user_->choose("dye", "FITC");
    QCOMPARE(user_->find<QComboBox>("dye")->currentText(), "FITC");
    QVERIFY(recipe().psfModel.emission == (ChannelValues{461, 519, {}}));
    QCOMPARE(user_->find<QComboBox>("sample-index-medium")->currentIndex(), -1);
    QVERIFY(user_->find<QComboBox>("sample-index-medium")->placeholderText() != "Medium");
  }

  void settingsDoNotLeakIntoAnotherKindOfStack() {
    QVERIFY(user_->open(
        {.stack = slide("three.tif", {{}, {}, {}}),
         .settings = Recipe{
             .psfs = {writeVolume(folder_ / "lattice.tif", confocalPsf())},
             .iterations = 2,
             .psfModel = {.sampleIndex = {1.33}, .depth = {9}, .emission = {460, 520, 610}}}}));
    QVERIFY(user_->open({.stack = slide("next.tif", {{}, {}, {}}, 2)}));
    VERIFY_CONTAINS(
        notesOn(session(), Note::Topic::Stack),
        "the PSF, the optics, the sample's index, the solver's settings. That was three.tif");
    QVERIFY(recipe().psfModel.depth.empty());

    QVERIFY(user_->open({.stack = slide("one.ome.tif", {blue_})}));
    QVERIFY(recipe() == Recipe{.iterations = 2});
    QVERIFY(user_->waitForPreview());
    user_->click("remedy-kept-settings");
    QVERIFY(!session().recipe.asked().iterations);
    QCOMPARE(notesOn(session(), Note::Topic::Stack), "");
  }

  void aRecipeCanComeBeforeItsStack() {
    const Recipe saved{.iterations = 3, .backgrounds = {90}, .voxelSize = {0.2, 0.2, 0.4}};
    saveRecipe(saved, folder_ / "recipe.json");
    user_->trigger("load-recipe");
    QVERIFY(user_->chooseFile(folder_ / "recipe.json"));
    QVERIFY(waitUntil([&] { return user_->find<QLabel>("recipe-loaded")->isVisible(); }));
    QVERIFY(user_->open({.stack = slide("one.ome.tif", {blue_})}));
    QVERIFY(recipe() == saved);
  }

  void theQueueOutlivesARestartAndShowsItsResults() {
    create_directory(folder_ / "raw");
    QVERIFY(openFirst(slide("raw/a.ome.tif", {blue_})));
    slide("raw/b.ome.tif", {blue_}, 2);
    user_->trigger("queue");
    user_->settle();
    user_->drop(folder_ / "raw", *user_->find<QWidget>("queue-table"));
    user_->click("queue-uint16");
    QVERIFY(user_->window().close());

    start();
    user_->click("resume-queue");
    const auto* table = user_->find<QTreeWidget>("queue-table");
    QVERIFY(waitUntil([&] {
      return table->isVisible() && table->topLevelItemCount() == 2 && !session().queue.listing();
    }));
    QCOMPARE(recipe().iterations, 2);
    user_->click("queue-start");
    QVERIFY(waitUntil([&] { return user_->find<QPushButton>("queue-page")->isVisible(); }));
    VERIFY_CONTAINS(readBytes(session().queue.page()), "2 done.");
    VERIFY_CONTAINS(table->topLevelItem(0)->text(3).toStdString(), "16-bit scale is its own");

    QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                      table->visualItemRect(table->topLevelItem(1)).center());
    QVERIFY(waitUntil([&] {
      return session().shown().kind == ui::Shown::Kind::Final && session().result.frames().ready();
    }));
    QCOMPARE(session().stackPath().filename(), "b.ome.tif");
    QCOMPARE(
        relativeError(shownVoxels(session()), readFrame(folder_ / "raw/deconvolved/b.ome.tif")), 0);
    QVERIFY(session().comparison.mode() == ViewMode::SideBySide && table->isVisible());
    QVERIFY(!session().queue.listing() && !session().preview.busy() && !session().isChoosing());
  }
};

}  // namespace limpid::test

QTEST_MAIN(limpid::test::MicroscopesWindowTest)
#include "microscopes_window_test.moc"
