#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTreeWidget>

#include "core/recipe/recipe_file.h"
#include "core/steps/kinds/crop.h"
#include "tests/support/deep_sample.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class PsfPanelTest : public QObject {
  Q_OBJECT

  Folder folder_;
  std::filesystem::path stack_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  const Recipe& recipe() { return session().recipe.value(); }

  bool looksGuessed(const QString& field) {
    user_->settle();
    return user_->find<QLineEdit>(field)->property("guessed").toBool();
  }

  bool open(const std::filesystem::path& stack) {
    session().open({.stack = stack});
    return waitUntil([&] { return !session().opening() && session().raw.ready(); });
  }

  double errorOfShown(const std::filesystem::path& stack) {
    return relativeError(shownVoxels(session()),
                         deconvolved(stack, recipe(), "cpu", session().position.frame()));
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    const StackInfo info{.extent = {20, 18, 5},
                         .channels = 2,
                         .voxelSize = {0.1, 0.1, 0.3},
                         .channelInfo = {{.modality = Modality::Confocal, .emission = 520},
                                         {.modality = Modality::Confocal}},
                         .objective = {.numericalAperture = 1.3, .immersionIndex = 1.518}};
    stack_ = folder_.write("stack.ome.tif", info, [&](Frame frame) {
      return beads(info.extent, confocalPsf(), frame.channel);
    });
  }

  void init() {
    user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")});
    QVERIFY(open(stack_));
    user_->type("iterations", "3");
  }

  void cleanup() { user_.reset(); }

  void theModelTakesWhatTheFileLacksAndDrivesThePreview() {
    user_->click("psf-from-model");
    QVERIFY(!looksGuessed("na") && !looksGuessed("emission") && looksGuessed("pinhole"));
    QVERIFY(!session().canDeconvolve());
    session().position.setFrame({.channel = 1});
    QVERIFY(looksGuessed("emission"));
    user_->type("emission", "610");
    QVERIFY(recipe().psfModel.emission == (ChannelValues{std::nullopt, 610}));
    QVERIFY(user_->waitForPreview());
    const Volume matched = toFloat(shownVoxels(session()));
    user_->type("sample-index", "1.33");
    user_->type("depth", "15");
    QVERIFY(user_->waitForPreview());
    QCOMPARE_GT(relativeError(shownVoxels(session()), matched), 0.05);
    QCOMPARE_LT(errorOfShown(stack_), 1e-4);
    QVERIFY(user_->find<QLabel>("psf-figures")->text().contains(" nm"));

    user_->trigger("save-psf");
    QVERIFY(user_->chooseFile(folder_ / "saved.tif"));
    QVERIFY(waitUntil([&] { return std::filesystem::exists(folder_ / "saved.tif"); }));
    QCOMPARE(relativeError(readFrame(folder_ / "saved.tif", {.channel = 1}),
                           session().inputs.psfs()[1]->kernel),
             0);
    QVERIFY(loadRecipe(folder_ / "saved.tif") == recipe());
  }

  void theFitMarksItsValuesAndThePsfFollowsTheCrosshair() {
    constexpr Index3 kStack{20, 20, 14};
    Optics optics = opticsInto(1.36, Modality::Confocal, kStack.z);
    optics.depth += 4;
    const auto deep = folder_.write("deep.ome.tif", infoOf(kStack, optics.modality), [&](Frame) {
      return photographed(blurPlaneByPlane(threads(kStack, 9000, 1), optics, {15, 15, 15}), 1);
    });
    QVERIFY(open(deep) && user_->waitForPreview());
    QVERIFY(!session().fit.busy() && recipe().fitted == FittedPsf());
    user_->type("sample-index", "1.36");
    QVERIFY(user_->waitForPreview());
    user_->trigger("fit-psf");
    QVERIFY(waitUntil([&] { return recipe().fitted != FittedPsf(); }) && user_->waitForPreview());
    const auto looksFitted = [&](const char* name) {
      user_->settle();
      return user_->find<QLineEdit>(name)->property("fitted").toBool();
    };
    QVERIFY(looksFitted("depth") && !looksFitted("sample-index") && recipe().iterations == 3);
    QVERIFY(session().fit.notes().at(0).text.find("less cross-validation error") !=
            std::string::npos);
    QCOMPARE_LT(errorOfShown(deep), 1e-4);

    const auto figuresAt = [&](std::int64_t plane) {
      session().position.setCrosshair({5, 5, plane});
      user_->settle();
      return user_->find<QLabel>("psf-figures")->text();
    };
    QVERIFY(figuresAt(0).contains("deep") && figuresAt(0) != figuresAt(13));

    const std::vector<SweepAxis> axes = sweepAxesOfPsf(optics);
    session().startSweep(axes[0], axes[1]);
    QVERIFY(waitUntil([&] { return !session().sweep.busy(); }));
    const auto& cells = session().sweep.cells();
    QVERIFY(cells.back().recipe.psfModel.sampleIndex == ChannelValues{1.52});
    QCOMPARE_GT(
        relativeError(*cells.front().slices.at(0).voxels, *cells.back().slices.at(0).voxels), 0.05);
    session().sweep.stop();

    user_->click("use-fit");
    QVERIFY(!looksFitted("depth"));
    user_->click("use-fit");
    user_->type("emission", "600");
    QVERIFY(waitUntil([&] { return recipe().fitted == FittedPsf(); }));
  }

  void theDepthOnShowIsThatOfTheCrop() {
    constexpr Index3 kStack{20, 20, 21};
    const auto deep = folder_.write("deep.ome.tif", infoOf(kStack, Modality::Confocal),
                                    [&](Frame) { return randomVolume(kStack, 1, 100, 200); });
    QVERIFY(open(deep) && user_->waitForPreview());
    session().recipe.edit([&](Recipe& own) {
      own.fitted = {
          .optics = {.sampleIndex = {1.4}, .depth = {8}}, .fromZ = 0, .toZ = 20 * kDeepVoxel.z};
      own.before = {step::Crop{Box{{0, 0, 16}, {20, 20, 5}}}};
    });
    const double depth = 8 + 8 * kDeepVoxel.z * 1.4 / 1.518;
    QVERIFY(waitUntil([&] {
      return std::abs(user_->find<QLineEdit>("depth")->text().toDouble() - depth) < 0.01;
    }));
  }

  void beadsAreListedWithTheirVerdicts() {
    const Index3 extent{60, 24, 17};
    Volume field = randomVolume(extent, 1, 100, 104);
    for (const double x : {12, 36, 58}) {
      const Volume bead = gaussianVolume(extent, {x, 12, 8}, {1.5, 1.5, 1.5});
      forEachIndex(extent, [&](Index3 at) { field[at] += (900 - 5 * x) * bead[at]; });
    }
    const auto file = folder_.write("beads.tif", std::move(field));
    user_->click("psf-from-beads");
    user_->click("choose-psf");
    QVERIFY(user_->chooseFile(file));
    QVERIFY(user_->waitForPreview());
    QCOMPARE_LT(errorOfShown(stack_), 1e-4);
    user_->click("show-psf-details");
    const auto* list = user_->find<QTreeWidget>("bead-list");
    QCOMPARE(list->topLevelItemCount(), 3);
    QCOMPARE(std::ssize(list->findItems("used", Qt::MatchExactly, 3)), 2);
    QCOMPARE(std::ssize(list->findItems("too near an edge", Qt::MatchExactly, 3)), 1);

    user_->click("psf-from-model");
    QVERIFY(recipe().psfs.empty() && !recipe().psfModel.fromBeads);
    user_->click("psf-from-beads");
    QVERIFY(recipe().psfs == std::vector{file});
  }
};

QTEST_MAIN(PsfPanelTest)
#include "psf_panel_test.moc"
