#include <QComboBox>
#include <QDirIterator>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QTabWidget>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeWidget>

#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/shared_files.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/model/guidance.h"
#include "ui/model/step_edits.h"
#include "ui/preview/sweep.h"
#include "ui/view/ortho_view.h"
#include "ui/widgets/section.h"

namespace limpid::test {

using namespace ui;

class CalmWindowTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  void start() { user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")}); }

  QStringList visibleTexts() {
    user_->settle();
    QStringList texts;
    for (const QWidget* widget : user_->window().findChildren<QWidget*>()) {
      if (const QString text = widget->property("text").toString();
          widget->isVisible() && !text.isEmpty()) {
        texts << text;
      }
    }
    return texts;
  }

  /// Sheared, saturated, with voxels that are not finite.
  std::filesystem::path troubledStack() {
    Volume voxels = beads({40, 36, 12}, confocalPsf(), 1);
    std::ranges::for_each(voxels.voxels(), [](float& value) { value = std::min(value, 400.0F); });
    voxels[{20, 18, 6}] = NAN;
    MemoryStack stack(
        {.extent = voxels.extent(), .voxelSize = {0.1, 0.1, 0.3}, .scan = {.sheetAngle = 31.5}});
    stack.write({}, {}, voxels);
    return writeStack(folder_ / "trouble.ome.tif", stack);
  }

  bool openPlain() {
    return user_->openAndPreview(
        writeVolume(folder_ / "plain.tif", beads({40, 36, 12}, confocalPsf(), 1), {}),
        writeVolume(folder_ / "psf.tif", confocalPsf(), {}));
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() {
    folder_ = {};
    start();
  }

  void cleanup() { user_.reset(); }

  void notesStandOnceWorstFirstWithTheirRemedies() {
    QVERIFY(user_->open(
        {.stack = troubledStack(),
         .settings =
             Recipe{.iterations = 2, .solver = {.regularisers = {{1, 0.1}}}, .voxelSize = {0.2}}}));
    QVERIFY(waitUntil([&] { return session().inputs.levels({}).has_value(); }));
    session().position.setCrosshair({20, 18, 6});
    const QStringList texts = visibleTexts();
    const std::vector<Advice> all = adviceOn(session());
    QCOMPARE_GE(all.size(), 5);
    QCOMPARE(all.front().headline, "There is no PSF yet.");
    QVERIFY(std::ranges::is_sorted(all, {}, &Advice::gravity));
    for (const Advice& advice : all) {
      QCOMPARE(texts.filter(advice.headline).size(), 1);
      QCOMPARE_LE(advice.headline.size(), 110);
    }
    QVERIFY(user_->find<QLineEdit>("voxel-size-x")->property("marked").toBool());
    const QRegularExpression jargon("--[a-z]|\\bnan\\b", QRegularExpression::CaseInsensitiveOption);
    QCOMPARE(texts.filter(jargon), QStringList());
    for (const QWidget* widget : user_->window().findChildren<QWidget*>()) {
      QVERIFY2(!widget->toolTip().contains(jargon), qPrintable(widget->toolTip()));
    }

    for (const char* remedy : {"remedy-voxel-size", "remedy-deskew", "remedy-weight"}) {
      user_->click(remedy);
    }
    const Recipe& recipe = session().recipe.value();
    QVERIFY(recipe.voxelSize == VoxelSize());
    QCOMPARE(stepAt(recipe, 0)->kind().settings.front().text(*stepAt(recipe, 0)), "31.5");
    QCOMPARE(recipe.solver.regularisers.at(0).weight, 0.025);
    QVERIFY(!user_->find<QLineEdit>("voxel-size-x")->property("marked").toBool());
  }

  void rareSettingsAreFoldedAndPicturesKeepMostOfTheWindow() {
    QVERIFY(openPlain());
    const QStringList rare{"acceleration", "boundary", "back-projector", "memory"};
    const auto shown = [&] {
      return std::ranges::count_if(
          rare, [&](const QString& name) { return user_->find<QWidget>(name)->isVisible(); });
    };
    QCOMPARE(shown(), 0);
    user_->click("advanced");
    QCOMPARE(shown(), 4);
    user_->choose("boundary", "Periodic");
    QVERIFY(user_->find<QPushButton>("advanced")->text().endsWith("(changed)"));
    QCOMPARE(visibleTexts().count("Auto"), 1);

    const auto* view = user_->window().findChild<OrthoView*>();
    const QSize usual = view->size();
    auto* pages = user_->find<QTabWidget>("pages");
    for (const int page : {1, 2, 0}) {
      pages->setCurrentIndex(page);
      user_->settle();
      QCOMPARE(user_->window().size(), QSize(1366, 768));
      QVERIFY(page == 0 ? view->size() == usual : 2 * view->width() * view->height() > 1366 * 768);
    }
  }

  void keysGoToThePanesOnceAButtonHasGone() {
    QVERIFY(openPlain());
    for (const auto& [add, remove] :
         {std::pair("add-align-channels", "align-channels-remove"), {"", "remove-term"}}) {
      *add != 0 ? user_->trigger(add) : user_->click("add-term");
      user_->press(Qt::Key_2);
      for (const QLabel* label : user_->window().findChildren<QLabel*>()) {
        QVERIFY(label->text() != "Onto channel" || label->width() >= label->sizeHint().width());
      }
      user_->find<QWidget>(remove)->setFocus();
      user_->click(remove);
      user_->press(Qt::Key_3);
      QVERIFY(session().comparison.mode() == ViewMode::Split);
      QCOMPARE(user_->find<QLineEdit>("voxel-size-x")->text(), "");
    }
  }

  void psfDetailsAndPinsFollowWhatWasTyped() {
    QVERIFY(openPlain());
    user_->trigger("pin");
    QVERIFY(waitUntil([&] { return session().comparison.candidates().size() == 1; }));
    for (const char* axis : {"x", "y", "z"}) {
      user_->type(QString("voxel-size-") + axis, "0.2");
    }
    QVERIFY(user_->waitForPreview());
    user_->trigger("pin");
    QVERIFY(waitUntil([&] { return session().comparison.candidates().size() == 2; }));
    QCOMPARE(visibleTexts().filter("Pin 2:").filter("voxel size 0.2").size(), 1);
    user_->click("show-psf-details");
    const double side = 0.2 * session().inputs.psfs().front()->kernel.extent().x;
    QVERIFY(visibleTexts().contains(QString("XY · %1 × %1 µm").arg(side, 0, 'f', 1)));
  }

  void theUsualSweepKeepsToConvexPenalties() {
    QCOMPARE(sweepAxes({}).at(1).values, (std::vector{1.0, 1.5, 2.0}));
  }

  void helpOpensTheManualAtThePanelInUse() {
    QTest::failOnWarning(QRegularExpression("null image"));
    user_->trigger("manual");
    const auto* text = user_->find<QTextBrowser>("manual-text");
    QCOMPARE(text->source().fileName(), "README.md");
    QVERIFY(openPlain());
    user_->find<QWidget>("background")->setFocus();
    user_->trigger("manual");
    QCOMPARE(text->source().fileName(), "camera.md");
    user_->trigger("queue");
    user_->trigger("manual");
    user_->settle();
    QCOMPARE(text->cursorForPosition({30, 12}).block().text(), "The queue");
  }

  void everyLinkOfTheManualLeadsSomewhere() {
    const auto textOf = [](const QUrl& page) {
      QFile file(':' + page.path());
      return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    };
    QList<QUrl> links;
    for (const QWidget* panel : user_->window().findChildren<QWidget*>()) {
      if (const QVariant page = panel->property("manual"); page.isValid()) {
        links << QUrl("qrc:/docs/" + page.toString());
      }
    }
    for (QDirIterator pages(":/docs", {"*.md"}, QDir::Files, QDirIterator::Subdirectories);
         pages.hasNext();) {
      const QUrl page("qrc" + pages.next());
      for (const auto& link :
           QRegularExpression(R"(\]\((?!http)([^) ]+)\))").globalMatch(textOf(page))) {
        links << page.resolved(link.captured(1));
      }
    }
    QCOMPARE_GT(links.size(), 100);
    for (const QUrl& link : links) {
      const QString heading =
          "^#+ " + link.fragment().split("").join("\\W*").replace('-', "[ -]") + "$";
      const QString text = textOf(link);
      QVERIFY2(!text.isEmpty() &&
                   (!link.hasFragment() || text.toLower().contains(QRegularExpression(
                                               heading, QRegularExpression::MultilineOption))),
               qPrintable(link.toString()));
    }
  }

  void aMakersFileTakesTwoClicksAndTheSaveDialog() {
    const std::filesystem::path file = sharedFolder() / "data/vendor/czi/widefield_zstd1_c4z5.czi";
    if (!exists(file)) {
      QSKIP("The public microscope files are absent.");
    }
    user_->drop(file, *user_->window().centralWidget());
    QVERIFY(waitUntil([&] { return session().canDeconvolve(); }));
    user_->click("deconvolve");
    QVERIFY(waitUntil([&] { return session().result.exists(); }) && user_->waitForJob());
    user_->click("save");
    QVERIFY(user_->chooseFile(folder_ / "sharp.tif") && user_->waitForJob());
    QCOMPARE(openStack(folder_ / "sharp.tif")->info().channels, 4);
  }
};

}  // namespace limpid::test

QTEST_MAIN(limpid::test::CalmWindowTest)
#include "calm_window_test.moc"
