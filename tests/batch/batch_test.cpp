#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <future>
#include <random>

#include "core/batch/listing.h"
#include "core/batch/stack_names.h"
#include "core/io/output_names.h"
#include "tests/batch/workplace.h"

namespace limpid::test {

namespace fs = std::filesystem;
using enum BatchRow::State;

namespace {

void appendNumber(std::string& bytes, std::uint32_t number, int length) {
  for (int i = 0; i < length; ++i) {
    bytes += static_cast<char>(number >> (8 * i));
  }
}

/// The first planes of `stack` as pages of a TIFF that does not say how many there will be.
std::string plainPages(const Volume& stack, std::int64_t planes,
                       std::string description = "stack") {
  const Index3 size = stack.extent();
  const std::int64_t planeBytes = 4 * size.x * size.y;
  description.resize(description.size() / 2 * 2 + 2);
  std::string bytes("II*\0", 4);
  appendNumber(bytes, 8 + description.size(), 4);
  bytes += description;
  for (std::int64_t z = 0; z < planes; ++z) {
    const std::int64_t data = std::ssize(bytes) + 2 + 8 * std::int64_t{12} + 4;
    const std::map<int, std::int64_t> tags{{256, size.x},     {257, size.y}, {258, 32},
                                           {262, 1},          {270, 8},      {273, data},
                                           {279, planeBytes}, {339, 3}};
    appendNumber(bytes, tags.size(), 2);
    for (const auto& [tag, value] : tags) {
      const bool text = tag == 270;
      appendNumber(bytes, tag, 2);
      appendNumber(bytes, text ? 2 : 4, 2);
      appendNumber(bytes, text ? description.size() : 1, 4);
      appendNumber(bytes, value, 4);
    }
    appendNumber(bytes, z + 1 < planes ? data + planeBytes : 0, 4);
    bytes.append(reinterpret_cast<const char*>(stack.bytes().data()) + z * planeBytes, planeBytes);
  }
  return bytes;
}

Volume planeOf(const Volume& stack, std::int64_t z) {
  return makeVolume({stack.extent().x, stack.extent().y, 1},
                    [&](Index3 at) { return stack[Index3{at.x, at.y, z}]; });
}

/// A watch on its own thread.
class Watcher {
 public:
  Watcher(const Batch& batch, const Watching& watching) {
    observer_.stop = stop_.get_token();
    observer_.changed = [this](const BatchRow& row) {
      const std::scoped_lock lock(mutex_);
      rows_[row.name] = row;
    };
    summary_ = std::async(std::launch::async, [=, this] {
      return watchBatch(batch, watching, {.device = "cpu"}, observer_);
    });
  }
  ~Watcher() { stop_.request_stop(); }

  bool reaches(const std::string& name, BatchRow::State state, const std::string& message = {}) {
    return QTest::qWaitFor(
        [&] {
          const std::scoped_lock lock(mutex_);
          return rows_[name].state == state &&
                 rows_[name].message.find(message) != std::string::npos;
        },
        60'000);
  }

  BatchSummary stop() {
    stop_.request_stop();
    return summary_.get();
  }

 private:
  std::stop_source stop_;
  std::mutex mutex_;
  std::map<std::string, BatchRow> rows_;
  BatchObserver observer_;
  std::future<BatchSummary> summary_;
};

}  // namespace

class BatchTest : public QObject {
  Q_OBJECT

  std::optional<Workplace> place_;
  Batch batch_;

  fs::path file(std::string_view name) const { return *place_ / name; }

  Outcome batch(const QStringList& more = {}) const {
    return place_->run(QStringList{"batch", "raw", "-o", "out", "--psf", "psf.tif"} + more);
  }

  /// Each result's name, with its planes.
  std::string listed() const {
    std::vector<std::string> results;
    for (const BatchItem& item : listBatch(batch_).items) {
      results.push_back(
          fmt::format("{}:{}", pathToText(item.job.output.filename()),
                      item.row.state == Failed ? 0 : item.stack.probe->info.extent.z));
    }
    return fmt::to_string(fmt::join(results, " "));
  }

  void writePlanes(const std::string& start, unsigned seed, int planes) const {
    for (int z = 0; z < planes; ++z) {
      writeVolume(file(fmt::format("raw/{}{}.tif", start, z)),
                  planeOf(Workplace::stack(seed, planes), z));
    }
  }

 private slots:
  void init() {
    place_.emplace();
    batch_ = {.inputs = {file("raw")},
              .outputFolder = file("out"),
              .recipe = Workplace::recipe(file("psf.tif"))};
  }

  void oneBadFileDoesNotStopTheRest() {
    place_->write("raw/a.tif", 1);
    place_->write("raw/c µ.ome.tif", 3);
    writeBytes(file("raw/b.tif"), readBytes(file("raw/a.tif")).substr(0, 2000));
    const Outcome ended = batch();
    QCOMPARE(ended.status, 1);
    VERIFY_CONTAINS(ended.messages, "2 done, 1 failed.");
    VERIFY_CONTAINS(ended.messages, "\n  b.tif: Cannot read");
    QVERIFY(place_->isResultOf("out/a.tif", 1));
    QVERIFY(place_->isResultOf("out/c µ.ome.tif", 3));
    QVERIFY(exists(file("out/results.html")));
    QCOMPARE(std::distance(fs::directory_iterator(file("out")), {}), 3);
  }

  void skipsWhatIsCurrentAndNoticesChanges() {
    place_->write("raw/a.tif", 1);
    place_->write("raw/b.tif", 2);
    QCOMPARE(batch().status, 0);
    const auto written = last_write_time(file("out/a.tif"));
    VERIFY_CONTAINS(batch().messages, "0 done, 2 up to date.");

    place_->write("raw/b.tif", 5);
    const Outcome refused = batch();
    QCOMPARE(refused.status, 1);
    VERIFY_CONTAINS(refused.messages, "has changed since it was made. Use --overwrite");
    QVERIFY(place_->isResultOf("out/b.tif", 2));
    VERIFY_CONTAINS(batch({"--overwrite"}).messages, "1 done, 1 up to date.");
    QVERIFY(place_->isResultOf("out/b.tif", 5));
    VERIFY_CONTAINS(batch({"--tv", "0.01"}).messages, "0 done, 2 failed.");
    QVERIFY(last_write_time(file("out/a.tif")) == written);
  }

  void overwritingSparesWhatIsNoResult() {
    place_->write("raw/a.tif", 1);
    create_directory(file("out"));
    place_->write("out/a.tif", 2);
    VERIFY_CONTAINS(batch({"--overwrite"}).messages, "is never replaced");
    QCOMPARE(relativeError(readChannel(file("out/a.tif")), Workplace::stack(2)), 0);
  }

  void filesThatAgreeInNameSizeAndTimeAreToldApart() {
    place_->write("raw/a.tif", 1);
    QCOMPARE(batch().status, 0);
    for (const auto& [name, voxels] : {std::pair{"raw/a.tif", Workplace::stack(2)},
                                       {"psf.tif", lopsidedPsf(place_->psf.extent(), 3)}}) {
      const auto time = last_write_time(file(name));
      last_write_time(writeVolume(file(name), voxels), time);
      VERIFY_CONTAINS(batch({"--overwrite"}).messages, "1 done.");
    }
  }

  void severalWorkersShareTheFiles() {
    for (unsigned i = 0; i < 9; ++i) {
      place_->write(fmt::format("raw/t{}.tif", i), i);
    }
    QCOMPARE(runBatch(batch_, {.device = "cpu,cpu"}).done, 9);
    for (unsigned i = 0; i < 9; ++i) {
      QVERIFY(place_->isResultOf(fmt::format("out/t{}.tif", i), i));
    }
  }

  void stoppingLeavesTheRestForTheNextRun() {
    for (unsigned i = 0; i < 12; ++i) {
      place_->write(fmt::format("raw/t{}.tif", i), i);
    }
    std::stop_source stop;
    const auto stopAtFirst = [&](const BatchRow& row) {
      if (row.state == Done) {
        stop.request_stop();
      }
    };
    const BatchSummary first =
        runBatch(batch_, {.device = "cpu"}, {.stop = stop.get_token(), .changed = stopAtFirst});
    QCOMPARE_GT(first.unfinished, 0);
    const BatchSummary second = runBatch(batch_, {.device = "cpu"});
    QCOMPARE(second.upToDate, first.done);
    QCOMPARE(second.done, first.unfinished);
  }

  void channelsInFilesOfTheirOwnGetTheirPsfs() {
    place_->write("raw/cell_ch0_t1.tif", 1);
    place_->write("raw/cell_ch1_t1.tif", 2);
    writeChannels(file("raw/both.tif"), {place_->otherPsf, place_->otherPsf});
    const Outcome ended = batch({"--psf", "other psf.tif"});
    QCOMPARE(ended.status, 0);
    VERIFY_CONTAINS(ended.messages, "is the recipe's channel 2, with \"other psf.tif\"");
    QVERIFY(place_->isResultOf("out/cell_ch0_t1.tif", 1));
    QVERIFY(place_->isResultOf("out/cell_ch1_t1.tif", Workplace::stack(2), place_->otherPsf));
    QCOMPARE(openStack(file("out/both.tif"))->info().channels, 2);
  }

  void eachChannelKeepsItsSettingsInOneFileOrInSeveral() {
    const Volume first = Workplace::stack(1);
    const Volume second = Workplace::stack(2);
    writeChannels(file("raw/both.tif"), {first, second});
    place_->write("raw/cell_ch0.tif", 1);
    place_->write("raw/cell_ch1.tif", 2);
    writeBytes(file("own.json"), R"({"limpid": 2, "channels": {"1": {"method": "none"}}})");
    QCOMPARE(batch({"--recipe", "own.json"}).status, 0);
    QCOMPARE(relativeError(readChannel(file("out/cell_ch0.tif")), first), 0.0);
    QCOMPARE(relativeError(readChannel(file("out/both.tif")), first), 0.0);
    QVERIFY(place_->isResultOf("out/cell_ch1.tif", 2));
    QCOMPARE(
        relativeError(readChannel(file("out/both.tif"), 1), readChannel(file("out/cell_ch1.tif"))),
        0.0);
  }

  void aChannelThatIsInDoubtIsNotGuessed() {
    batch_.recipe.psfs.push_back(file("other psf.tif"));
    place_->write("raw/a_ch1.tif", 1);
    VERIFY_CONTAINS(listBatch(batch_).items[0].row.message, "The names show 1 channel.");
    place_->write("raw/b_488.tif", 1);
    place_->write("raw/b_1064.tif", 1);
    VERIFY_CONTAINS(listBatch(batch_).items[1].row.message, "Its name does not say which.");
    batch_.pattern = "b_{c}.tif";
    const Listing listing = listBatch(batch_);
    QCOMPARE(listing.items[1].row.name, "b_1064.tif");
    QVERIFY(listing.items[1].job.recipe.psfs == std::vector{file("other psf.tif")});
  }

  void aWellIsNotTakenForAChannel() {
    batch_.recipe.psfs.push_back(file("other psf.tif"));
    place_->write("raw/plate_C03_488.tif", 1);
    place_->write("raw/plate_C03_561.tif", 1);
    place_->write("raw/plate_C04_488.tif", 1);
    place_->write("raw/plate_C04_561.tif", 1);
    VERIFY_CONTAINS(listBatch(batch_).items[1].row.message, "More than one part of its name");
    batch_.pattern = "*_488.tif";
    QCOMPARE(listBatch(batch_).items[1].channel, "04");
    batch_.pattern = "plate_C0?_{c}.tif";
    QVERIFY(listBatch(batch_).items[1].job.recipe.psfs == std::vector{file("other psf.tif")});
  }

  void doubtfulStacksOfPlanesComeWithAWarning() {
    writePlanes("a_t1_z", 1, 4);
    QCOMPARE(batch({"--quiet"}).messages.find("planes"), std::string::npos);
    writePlanes("a_t2_z", 1, 3);
    VERIFY_CONTAINS(batch({"--quiet"}).messages, "perhaps cut off: \"a_t2_z{z}.tif\"");
    writePlanes("cell", 1, 4);
    VERIFY_CONTAINS(batch({"--quiet"}).messages, "Single planes are joined along Z");
  }

  void singlePlanesAreOneStack() {
    writePlanes("img_z", 1, 20);
    const Outcome planned = batch({"--dry-run"});
    QCOMPARE(planned.status, 0);
    VERIFY_CONTAINS(planned.output, "Found 1 stack in 20 files.");
    VERIFY_CONTAINS(planned.output, "img_z{z}.tif (18 x 14 x 20, 20 files)");
    QVERIFY(!exists(file("out")));
    QCOMPARE(batch().status, 0);
    QVERIFY(place_->isResultOf("out/img.tif", Workplace::stack(1, 20), place_->psf));
    VERIFY_CONTAINS(batch().messages, "1 up to date");
  }

  void groupsPlanesByTheirNames() {
    writePlanes("a_t1_z", 1, 4);
    writePlanes("a_t2_z", 2, 3);
    place_->write("raw/whole.tif", 3);
    QCOMPARE(listed(), "whole.tif:6 a_t1.tif:4 a_t2.tif:3");
    writeBytes(file("raw/a_t2_z2.tif"), "II*");
    QCOMPARE(listed(), "whole.tif:6 a_t1.tif:4 a_t2.tif:0");
    batch_.pattern = "*1_z{z}.tif";
    QCOMPARE(listed(), "a_t1.tif:4");
    batch_.pattern = "a_t1_z{s}.tif";
    QCOMPARE(listed(), "a_t1_z0.tif:1 a_t1_z1.tif:1 a_t1_z2.tif:1 a_t1_z3.tif:1");
  }

  void thePatternOfPlanesMatchesItsOwnStackAlone() {
    std::mt19937 random(1);
    const auto word = [&] {
      std::string text;
      for (auto length = 1 + random() % 5; length > 0; --length) {
        text += "ab _-"[random() % 5];
      }
      return text;
    };
    for (int trial = 0; trial < 300; ++trial) {
      const std::string start = fmt::format("{}_t{}_{}", word(), random() % 200, word());
      QCOMPARE(patternOfPlanes("*_t{t}_{c}.z{z}.tif", start + ".z7.tif", true),
               start + ".z{z}.tif");
    }
    QCOMPARE(stemOfPlanes("cell_z{z}_ch1*.ome.tif"), "cell_ch1");
    QCOMPARE(stemOfPlanes("{z}.tif"), "");
  }

  void aSetOfFilesIsOneStack() {
    const std::string xml =
        "<?xml version='1.0'?><OME xmlns='http://www.openmicroscopy.org/Schemas/OME/2016-06'>"
        "<Image ID='Image:0'><Pixels ID='Pixels:0' DimensionOrder='XYZCT' Type='float' "
        "SizeX='18' SizeY='14' SizeZ='6' SizeC='2' SizeT='1'>"
        "<TiffData FirstC='0' IFD='0' PlaneCount='6'><UUID FileName='m0.ome.tif'>urn:uuid:0</UUID>"
        "</TiffData><TiffData FirstC='1' IFD='0' PlaneCount='6'>"
        "<UUID FileName='m1.ome.tif'>urn:uuid:1</UUID></TiffData></Pixels></Image></OME>";
    writeBytes(file("raw/m0.ome.tif"), plainPages(Workplace::stack(1), 6, xml));
    writeBytes(file("raw/m1.ome.tif"), plainPages(Workplace::stack(2), 6, xml));
    QCOMPARE(listed(), "m0.ome.tif:6");
    QCOMPARE(describeItem(listBatch(batch_).items[0]), "18 x 14 x 6, 2 channels, 2 files");
  }

  void aZarrFolderIsOneStack() {
    place_->write("raw/a.ome.zarr", 1);
    place_->write("raw/b.tif", 2);
    QCOMPARE(listed(), "a.ome.zarr:6 b.tif:6");
    QCOMPARE(batch({"--format", "ome.zarr"}).status, 0);
    QVERIFY(place_->isResultOf("out/a.ome.zarr", 1));
    QVERIFY(place_->isResultOf("out/b.ome.zarr", 2));
    batch_.inputs = {file("raw/a.ome.zarr/")};
    QCOMPARE(listed(), "a.ome.zarr:6");
  }

  void leavesOutWhatIsNoInput() {
    place_->write("raw/a.tif", 1);
    fs::copy(file("psf.tif"), file("raw/psf.tif"));
    writeBytes(file("raw/limpid-0123.part"), readBytes(file("raw/a.tif")));
    writeBytes(file("raw/._a.tif"), "resource fork");
    create_directory(unfinishedFolder(file("raw/x.ome.zarr")));
    batch_.recipe.psfs = {file("raw/psf.tif")};
    batch_.outputFolder = file("raw");
    QCOMPARE(runBatch(batch_, {.device = "cpu"}).done, 1);
    QVERIFY(place_->isResultOf("raw/a-deconvolved.tif", 1));
    QCOMPARE(listed(), "a-deconvolved.tif:6");
    batch_.outputFolder = file("out");
    QCOMPARE(listed(), "a.tif:6");
    fs::remove(file("raw/a.tif"));
    QCOMPARE(listed(), "a-deconvolved.tif:6");
  }

  void refusesAtOnceWhatCannotWork() {
    place_->write("raw/a.tif", 1);
    const Outcome unmatched = batch({"--pattern", "b*"});
    QCOMPARE(unmatched.status, 1);
    VERIFY_CONTAINS(unmatched.messages, "matches \"b*\". Left out, as not matching the pattern");
    QCOMPARE(batch({"--pattern", "{x}"}).status, 2);
    QCOMPARE(batch({"--watch", "--slurm"}).status, 2);
    QCOMPARE(batch({"--watch", "--idle", "nan"}).status, 2);
    VERIFY_CONTAINS(batch({"--psf", "gone.tif"}).messages, "gone.tif\", which does not exist");
    place_->write("raw/A.tiff", 2);
    VERIFY_CONTAINS(batch().messages, "would both be written to");
    QVERIFY(!exists(file("out")));

    create_directory(file("out"));
    batch_.inputs = {file("raw/a.tif")};
    batch_.recipe.psfs = {writeVolume(file("out/a.tif"), place_->psf)};
    VERIFY_CONTAINS(errorOf([&] { listBatch(batch_); }), "which is an input");
  }

  void aWriterThatPausesYieldsNoShortStack() {
    const Volume stack = Workplace::stack(1);
    Watcher watcher(batch_, {.settle = 3600});
    writeBytes(file("raw/a.tif"), plainPages(stack, 3));
    QVERIFY(watcher.reaches("a.tif", Waiting, "Nothing shows that it is whole"));
    place_->write("raw/b.tif", 2);
    QVERIFY(watcher.reaches("b.tif", Done));
    writeBytes(file("raw/a.tif"), plainPages(stack, 5));
    QVERIFY(watcher.reaches("a.tif", Waiting, "It has 5 planes, and earlier stacks have 6."));
    QVERIFY(!exists(file("out/a.tif")));
    writeBytes(file("raw/a.tif"), plainPages(stack, 6));
    QVERIFY(watcher.reaches("a.tif", Done));
    QVERIFY(place_->isResultOf("out/a.tif", 1));
    QCOMPARE(watcher.stop().done, 2);
  }

  void aStackThatChangesIsRedone() {
    const Volume stack = Workplace::stack(1);
    writeBytes(file("raw/a.tif"), plainPages(stack, 3));
    Watcher watcher(batch_, {.settle = 0.1});
    QVERIFY(watcher.reaches("a.tif", Done));
    {
      std::ofstream writer(file("raw/a.tif"), std::ios::binary | std::ios::in);
      writer << plainPages(stack, 6) << std::flush;
      QVERIFY(watcher.reaches("a.tif", Waiting, "open for writing"));
      QVERIFY(!exists(file("out/a.tif")));
    }
    QVERIFY(watcher.reaches("a.tif", Done));
    QVERIFY(place_->isResultOf("out/a.tif", 1));
  }

  void planesThatArriveOneByOneEndAsOneResult() {
    writePlanes("img_z", 1, 1);
    Watcher watcher(batch_, {.settle = 1});
    QVERIFY(watcher.reaches("img_z0.tif", Done));
    writePlanes("img_z", 1, 6);
    QVERIFY(watcher.reaches("img_z{z}.tif", Done));
    QTRY_VERIFY_WITH_TIMEOUT(place_->isResultOf("out/img.tif", 1), 60'000);
    QVERIFY(!exists(file("out/img_z0.tif")));
  }

  void movingRawDataAwayLeavesItsResult() {
    writePlanes("img_z", 1, 6);
    Watcher watcher(batch_, {.settle = 0.1});
    QVERIFY(watcher.reaches("img_z{z}.tif", Done));
    for (int z = 1; z < 6; ++z) {
      fs::remove(file(fmt::format("raw/img_z{}.tif", z)));
    }
    place_->write("raw/sample.tif", 2);
    QVERIFY(watcher.reaches("sample.tif", Done));
    fs::remove(file("raw/sample.tif"));
    place_->write("raw/next.tif", 3);
    QVERIFY(watcher.reaches("next.tif", Done));
    place_->write("raw/sample.tif", 4);
    QVERIFY(watcher.reaches("sample.tif", Failed, "Use --overwrite"));
    QCOMPARE(filesUnder(file("out")), "img.tif next.tif sample.tif");
    QVERIFY(place_->isResultOf("out/img.tif", 1));
    QVERIFY(place_->isResultOf("out/sample.tif", 2));
  }

  void aFileThatIsMadeFirstAndFilledLaterIsWaitedFor() {
    Volume half = Workplace::stack(1);
    std::ranges::fill(half.voxels().subspan(half.voxels().size() / 2), 0.0F);
    writeVolume(file("raw/a.tif"), half);
    Watcher watcher(batch_, {.settle = 0.1});
    QVERIFY(watcher.reaches("a.tif", Waiting, "still blank"));
    QTest::qWait(1100);  // MinGW's times of change are whole seconds.
    place_->write("raw/a.tif", 1);
    QVERIFY(watcher.reaches("a.tif", Done));
    QTest::qWait(1100);
    writeVolume(file("raw/a.tif"), half);
    QVERIFY(watcher.reaches("a.tif", Waiting, "still blank"));
    QCOMPARE(filesUnder(file("out")), "a.tif.outdated1");
    QVERIFY(place_->isResultOf("out/a.tif.outdated1", 1));
  }

  void aWatchEndsWhenIdleAndReportsWhatNeverOpened() {
    place_->write("raw/a.tif", 1);
    writeBytes(file("raw/b.tif"), readBytes(file("raw/a.tif")).substr(0, 2000));
    const Outcome ended = batch({"--watch", "--idle", "0.5"});
    QCOMPARE(ended.status, 1);
    VERIFY_CONTAINS(ended.messages, "1 done, 1 failed.");
    QVERIFY(place_->isResultOf("out/a.tif", 1));
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::BatchTest)
#include "batch_test.moc"
