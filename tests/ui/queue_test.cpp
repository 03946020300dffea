#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>

#include "core/engine/file_job.h"
#include "tests/support/files.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

class QueueTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  QTreeWidget& table() { return *user_->find<QTreeWidget>("queue-table"); }

  std::filesystem::path write(std::string_view name, unsigned seed, Index3 extent = {37, 30, 11}) {
    return writeVolume(folder_ / name, beads(extent, confocalPsf(), seed));
  }

  bool statesBecome(const QStringList& wanted) {
    return waitUntil([&] {
      QStringList states;
      for (int row = 0; row < table().topLevelItemCount(); ++row) {
        states << table().topLevelItem(row)->text(2);
      }
      return states == wanted && !session().queue.listing();
    });
  }

  bool queueRests() {
    return waitUntil([&] { return session().queue.activity() == QueueModel::Activity::Idle; });
  }

  void queueFolder() {
    user_->trigger("queue");
    user_->settle();
    user_->drop(folder_ / "raw", table());
  }

  std::string planText() {
    user_->settle();
    std::ignore = waitUntil([&] { return !session().plan.busy(); });
    user_->settle();
    return user_->find<QLabel>("plan")->text().toStdString() +
           notesOn(session(), Note::Topic::Device);
  }

  double errorOf(std::string_view result, std::string_view stack) {
    return relativeError(readChannel(folder_ / result),
                         deconvolved(folder_ / stack, session().recipe.value()));
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() {
    folder_ = {};
    create_directory(folder_ / "raw");
    user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")});
    QVERIFY(user_->openAndPreview(write("raw/a.tif", 1),
                                  writeVolume(folder_ / "raw/psf.tif", confocalPsf())));
    user_->type("iterations", "4");
  }

  void cleanup() { user_.reset(); }

  void runsAFolderAndRetriesWhatFailed() {
    writeBytes(folder_ / "raw/b.tif", "not an image");
    write("raw/c.tif", 3);
    queueFolder();
    QVERIFY(statesBecome({"To do", "Failed", "To do"}));
    user_->click("queue-start");
    QVERIFY(statesBecome({"Done", "Failed", "Done"}) && queueRests());
    QCOMPARE_LT(errorOf("raw/deconvolved/c.tif", "raw/c.tif"), 1e-5);
    QVERIFY(table().topLevelItem(1)->text(3).contains("b.tif"));

    write("raw/b.tif", 2);
    QCOMPARE(user_->find<QPushButton>("queue-start")->text(), "Retry");
    user_->click("queue-start");
    QVERIFY(statesBecome({"Up to date", "Done", "Up to date"}) && queueRests());

    user_->type("iterations", "5");
    QVERIFY(statesBecome({"Failed", "Failed", "Failed"}));
    QVERIFY(table().topLevelItem(0)->text(3).contains("Use \"Overwrite\""));
    user_->click("queue-overwrite");
    user_->type("queue-pattern", "b*");
    QVERIFY(statesBecome({"To do"}));
    user_->click("queue-start");
    QVERIFY(statesBecome({"Done"}));
    QCOMPARE_LT(errorOf("raw/deconvolved/b.tif", "raw/b.tif"), 1e-5);
  }

  void watchesWhileTheWindowIsUsedAndAsksBeforeClosing() {
    queueFolder();
    user_->find<QComboBox>("queue-format")->setCurrentText("OME-TIFF");
    user_->click("queue-watch");
    user_->click("queue-start");
    write("raw/b.tif", 2);
    user_->type("iterations", "6");
    QVERIFY(user_->waitForPreview());
    QVERIFY(statesBecome({"Done", "Done"}));
    user_->type("iterations", "4");
    QCOMPARE_LT(errorOf("raw/deconvolved/b.ome.tif", "raw/b.tif"), 1e-5);

    QVERIFY(!user_->window().close());
    QVERIFY(user_->answer(QMessageBox::Cancel));
    user_->click("queue-stop");
    QVERIFY(queueRests());
    QVERIFY(user_->window().close());
  }

  void showsThePlanOrWhyThereIsNone() {
    const JobPlan plan = planJob(*session().file(), session().recipe.value(), {.device = "cpu"});
    VERIFY_CONTAINS(planText(), formatBytes(plan.hostBytes));
    session().plan.setMemoryLimit(1024);
    VERIFY_CONTAINS(planText(), "1.0 KiB");
    QVERIFY(user_->find<QLabel>("plan")->isHidden());
  }

  void aLargeResultGoesToAFileInTiles() {
    session().open({.stack = write("large.tif", 4, {256, 256, 24})});
    QVERIFY(user_->waitForPreview());
    user_->type("memory", "0.01");
    VERIFY_CONTAINS(planText(), "too large for memory, and goes to a file");
    user_->click("deconvolve");
    QVERIFY(
        user_->window().findChild<QFileDialog*>()->nameFilters().contains("OME-Zarr (*.ome.zarr)"));
    QVERIFY(user_->chooseFile(folder_ / "sharp.ome.zarr"));
    QVERIFY(user_->waitForJob());
    QCOMPARE(user_->bannerText(), "");
    QCOMPARE_LT(errorOf("sharp.ome.zarr", "large.tif"), 5e-3);
    const FileJob same{folder_ / "large.tif", folder_ / "sharp.ome.zarr", session().recipe.value()};
    QCOMPARE(stateOf(same).output, JobState::Output::Current);
  }

  void thereIsNothingToSweepWithoutASolve() {
    session().recipe.edit([](Recipe& recipe) { recipe.method = MethodKind::None; });
    QVERIFY(user_->waitForPreview());
    QVERIFY(!user_->find<QAction>("sweep")->isEnabled());
  }
};

QTEST_MAIN(QueueTest)
#include "queue_test.moc"
