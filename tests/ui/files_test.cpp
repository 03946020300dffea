#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QTableWidget>

#include "core/io/contents.h"
#include "core/recipe/command_line.h"
#include "tests/support/files.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class FilesTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::optional<WindowDriver> driver_;

  bool shows(const QString& text) {
    return QTest::qWaitFor([&] {
      return std::ranges::any_of(
          driver_->window().findChildren<QLabel*>(), [&](const QLabel* label) {
            return label->isVisible() && label->text().remove(u'\u200b').contains(text);
          });
    });
  }

  void replaceText(const QString& field, const QString& text) {
    auto* edit = driver_->find<QLineEdit>(field);
    edit->selectAll();
    QTest::keyClicks(edit, text);
  }

  /// Two named channels.
  std::filesystem::path writeStack() {
    const StackInfo info{
        .extent = {24, 20, 6},
        .channels = 2,
        .voxelSize = {0.1, 0.1, 0.3},
        .channelInfo = {{"<b>DAPI", {{20, 30, 230}}, {}, 461}, {"Cy5", {{255, 0, 0}}}}};
    const auto sink = createStack(folder_ / "cell.ome.tif", info, IfExists::Refuse);
    for (const std::int64_t channel : {0, 1}) {
      sink->write({0, channel}, {}, randomVolume(info.extent, 1));
    }
    sink->finish("");
    return folder_ / "cell.ome.tif";
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() {
    folder_ = {};
    driver_.emplace(
        WindowOptions{.device = "cpu", .settingsFile = pathToQt(folder_ / "settings.json")});
  }

  void cleanup() { driver_.reset(); }

  void channelsHaveTheirNamesAndColours() {
    Session& session = driver_->session();
    session.open({.stack = writeStack()});
    QVERIFY(shows("emission 461 nm"));
    QCOMPARE(driver_->find<QTableWidget>("channels")->findItems("DAPI", Qt::MatchContains).size(),
             1);
    QCOMPARE(session.contrast.tone(Side::Raw, 0).map, ColourMap::Blue);
    QCOMPARE(session.contrast.tone(Side::Raw, 1).map, ColourMap::Red);
  }

  void axesAreCorrectedAndStayInTheRecipe() {
    Session& session = driver_->session();
    session.open({.stack = writeStack()});
    QVERIFY(shows("emission 461 nm"));
    driver_->trigger("read-as");
    replaceText("axes", "Z5");
    QVERIFY(shows("do not fit its 12 planes"));
    QVERIFY(!driver_->find<QPushButton>("open-as-read")->isEnabled());
    replaceText("axes", "T3,Z");
    QVERIFY(shows("Time points: 3."));
    driver_->click("open-as-read");
    QTRY_COMPARE(session.stack().timePoints, 3);
    QVERIFY(commandLineFor(session.recipe.value(), "in", "out").find("--axes T3,Z") !=
            std::string::npos);

    writeBytes(folder_ / "recipe.json", R"({"limpid": 1, "iterations": 7})");
    session.open({.recipe = folder_ / "recipe.json"});
    QTRY_COMPARE(session.recipe.value().iterations, 7);
    QCOMPARE(session.recipe.value().reading.axes, "T3,Z");
    session.open({.stack = folder_ / "cell.ome.tif"});
    QTRY_COMPARE(session.stack().channels, 2);
    QCOMPARE(session.recipe.value().reading, Reading());
  }

  void aFileOfSeveralImagesOffersThemAndStartsOnAVolume() {
    std::filesystem::create_directory(folder_ / "all");
    const auto write = [&](const char* name, Index3 extent) {
      return writeVolume(folder_ / "all" / name, randomVolume(extent, 1));
    };
    write("a snap.ome.zarr", {24, 20, 1});
    write("b stack.ome.zarr", {24, 20, 6});
    write("c stack.ome.zarr", {30, 20, 4});
    Session& session = driver_->session();
    session.open({.stack = folder_ / "all"});
    QTRY_VERIFY(driver_->window().findChild<QListWidget*>("series-list"));
    auto* list = driver_->find<QListWidget>("series-list");
    QCOMPARE(list->count(), 3);
    QTRY_VERIFY(list->item(2)->text().contains("30 × 20 × 4"));
    QCOMPARE(list->currentRow(), 1);
    const QImage picture = list->item(2)->icon().pixmap(list->iconSize()).toImage();
    QCOMPARE_GT(qGray(picture.pixel(picture.rect().center())), 0);
    driver_->click("open-series");
    QTRY_COMPARE(session.stack().extent.z, 6);
    QCOMPARE(session.recipe.value().reading.series, 2);
    QTRY_VERIFY(!driver_->window().findChild<QListWidget*>("series-list"));

    driver_->trigger("choose-series");
    driver_->find<QListWidget>("series-list")->setCurrentRow(2);
    driver_->click("open-series");
    QTRY_COMPARE(session.stack().extent.z, 4);
  }

  void aFoldersGroupingIsShownAndCorrected() {
    std::filesystem::create_directory(folder_ / "planes");
    for (const char* name : {"a_1_001", "a_1_002", "a_1_003", "a_2_001", "a_2_002", "a_2_003"}) {
      writeVolume(folder_ / (std::string("planes/") + name + ".tif"), randomVolume({24, 20, 1}, 1));
    }
    driver_->trigger("open-folder");
    QVERIFY(driver_->chooseFile(folder_ / "planes"));
    QVERIFY(shows("2 time points, 3 Z planes"));
    QCOMPARE(driver_->find<QLineEdit>("names")->text(), "a_{t}_{z}.tif");
    replaceText("names", "a_{c}_{z}.tif");
    QVERIFY(shows("Channels: 2."));
    driver_->click("open-as-read");
    QTRY_COMPARE(driver_->session().stack().channels, 2);

    driver_->settle();
    driver_->trigger("save-stack");
    QVERIFY(driver_->chooseFile(folder_ / "planes/a_2_002.tif"));
    QVERIFY(driver_->bannerText().contains("inputs"));
  }

  void theResultIsSavedAsChosen() {
    const auto psf = writeVolume(folder_ / "psf.tif", randomVolume({3, 3, 3}, 2));
    QVERIFY(driver_->openAndPreview(writeStack(), psf));
    driver_->trigger("deconvolve");
    QVERIFY(driver_->waitForJob());
    driver_->trigger("save");
    auto* formats = driver_->find<QComboBox>("fileTypeCombo");
    formats->setFocus();
    QTest::keyClick(formats, Qt::Key_Down);
    QCOMPARE(driver_->find<QLineEdit>("fileNameEdit")->text(), "cell-deconvolved.ome.tif");
    driver_->find<QCheckBox>("uint16")->click();
    QVERIFY(driver_->chooseFile(folder_ / "sharp"));
    QTRY_VERIFY(!driver_->session().result.unsaved());
    const auto saved = openStack(folder_ / "sharp.ome.tif");
    QCOMPARE(contentsOf(*saved).format, "OME-TIFF");
    QCOMPARE(contentsOf(*saved).storedType, "uint16");
    QCOMPARE(saved->info().channel(1).name, "Cy5");
    QVERIFY(!saved->info().provenance.empty());

    driver_->settle();
    driver_->trigger("save-stack");
    QVERIFY(driver_->chooseFile(folder_ / "copy.tif"));
    QTRY_VERIFY(std::filesystem::exists(folder_ / "copy.tif"));
    QCOMPARE(contentsOf(*openStack(folder_ / "copy.tif")).storedType, "float32");
    driver_->settle();
    driver_->trigger("copy-command");
    QVERIFY(QGuiApplication::clipboard()->text().endsWith(" --uint16"));
  }

  void aResultInAStoreStaysTrueWhenItsStoreIsChosen() {
    const auto psf = writeVolume(folder_ / "psf.tif", randomVolume({3, 3, 3}, 2));
    const auto store = folder_ / "sharp.ome.zarr";
    const ResultModel& result = driver_->session().result;
    const auto voxels = [&] {
      const Source& source = *result.frames().source();
      return toFloat(readVolume(source, {}, wholeBox(source.info().extent)));
    };
    QVERIFY(driver_->openAndPreview(writeStack(), psf));
    driver_->session().deconvolve(store);
    QVERIFY(driver_->waitForJob());
    const Volume made = voxels();

    driver_->trigger("save");
    driver_->find<QCheckBox>("uint16")->click();
    QVERIFY(driver_->chooseFile(store));
    QVERIFY(driver_->waitForJob());
    QCOMPARE(contentsOf(*result.frames().source()).storedType, "uint16");
    QCOMPARE_LT(relativeError(voxels(), made), 1e-3);

    driver_->trigger("save-stack");
    QVERIFY(driver_->chooseFile(store));
    QVERIFY(driver_->bannerText().contains("holds the result"));
  }

  void aResultThatSixteenBitsCannotHoldIsKeptAndSavedAsFloats() {
    const Volume bright = randomVolume({24, 20, 6}, 1, 0, 1e8);
    const Volume dim = randomVolume({24, 20, 6}, 2, 0, 100);
    const auto psf = writeVolume(folder_ / "psf.tif", randomVolume({3, 3, 3}, 2));
    QVERIFY(driver_->openAndPreview(writeChannels(folder_ / "in.tif", {bright, dim}), psf));
    driver_->trigger("deconvolve");
    QVERIFY(driver_->waitForJob());
    const auto save = [&](const std::filesystem::path& file, bool scaled) {
      driver_->settle();
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
      driver_->trigger("save");
      driver_->find<QCheckBox>("uint16")->setChecked(scaled);
      return driver_->chooseFile(file);
    };
    QVERIFY(save(folder_ / "sharp.tif", true));
    QTRY_VERIFY(driver_->bannerText().contains("channel 2 is too dim"));
    QVERIFY(driver_->session().result.unsaved() && !exists(folder_ / "sharp.tif"));
    QVERIFY(save(psf, false));
    QVERIFY(driver_->bannerText().contains("inputs"));
    QVERIFY(save(folder_ / "sharp.tif", false));
    QTRY_VERIFY(!driver_->session().result.unsaved());
    QCOMPARE(contentsOf(*openStack(folder_ / "sharp.tif")).storedType, "float32");
  }

  void aStoreIsReplacedOnlyAfterAsking() {
    const auto store = writeVolume(folder_ / "old.ome.zarr", randomVolume({5, 4, 3}, 1));
    driver_->session().open({.stack = writeStack()});
    QVERIFY(shows("emission 461 nm"));
    driver_->trigger("save-stack");
    auto* dialog = driver_->window().findChild<QFileDialog*>();
    for (const auto answer : {QMessageBox::No, QMessageBox::Yes}) {
      QVERIFY(dialog->isVisible());
      driver_->find<QLineEdit>("fileNameEdit")->setText(pathToQt(store));
      static_cast<QDialog*>(dialog)->accept();
      QVERIFY(driver_->answer(answer));
    }
    QVERIFY(shows("Saved old.ome.zarr"));
    QCOMPARE(openStack(store)->info().channels, 2);
  }
};

QTEST_MAIN(FilesTest)
#include "files_test.moc"
