// No command harms an input, and no batch a result whose data may be gone.

#include <fmt/format.h>

#include <random>

#include "core/base/paths.h"
#include "core/io/output_names.h"
#include "tests/batch/workplace.h"
#include "tests/support/systems.h"

namespace limpid::test {

namespace fs = std::filesystem;

namespace {

using Snapshot = std::map<fs::path, std::string>;

Snapshot snapshotOf(const fs::path& folder) {
  Snapshot files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    files[entry] = entry.is_symlink()     ? pathToText(fs::read_symlink(entry))
                   : entry.is_directory() ? ""
                                          : readBytes(entry);
  }
  return files;
}

}  // namespace

class KeepingTest : public QObject {
  Q_OBJECT

  std::optional<Workplace> place_;
  std::mt19937 random_{15};

  fs::path file(std::string_view name) const { return *place_ / name; }
  Outcome run(const std::string& line) const { return runIn(file(""), "limpid " + line); }

  Outcome batch(const QString& folder, const QStringList& more = {}) const {
    return place_->run(QStringList{"batch", folder, "-o", "out", "--psf", "psf.tif"} + more);
  }

  std::string anyOf(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  /// What spellingOf() goes through.
  void makeDetours(const std::vector<std::string>& namesInRaw) const {
    fs::create_directories(file("far/deep"));
    fs::create_directory_symlink("../raw", file("far/to-raw"));
    fs::create_directory_symlink("far/deep", file("to-deep"));
    fs::create_directory_symlink(file(""), file("here"));
    for (const std::string& name : namesInRaw) {
      fs::create_symlink("far/to-raw/" + name, file("link-" + name));
      fs::create_symlink("../link-" + name, file("far/chain-" + name));
      if (!fs::is_directory(file("raw/" + name))) {
        fs::create_hard_link(file("raw/" + name), file("far/hard-" + name));
      }
    }
  }

  /// Another way from the workplace to raw/NAME.
  std::string spellingOf(const std::string& name) {
    std::string path = anyOf(
        {"", pathToText(file("")), "../" + pathToText(file("").parent_path().filename()) + '/'});
    for (auto detours = random_() % 4; detours > 0; --detours) {
      path += anyOf({"./", "missing/../", "missing/too/../.././", "raw/../", "here/", "here//",
                     "to-deep/../../", "far/to-raw/../"});
    }
    const bool store = isZarrName(name);
    return path +
           anyOf({"raw/", "far/to-raw/", "to-deep/../to-raw/", "raw/gone/../", "link-",
                  "far/chain-", store ? "raw/./" : "far/hard-"}) +
           name + (store ? anyOf({"", "/"}) : "");
  }

 private slots:
  void init() { place_.emplace(); }

  void everySpellingOfAnInputIsRecognisedAndNoOtherFile() {
    SKIP_ON_WINDOWS("Only an administrator may make links.");
    const std::vector<std::string> names{"a.tif", "b.tif", "a.zarr", "b.zarr"};
    for (const std::string& name : names) {
      place_->write("raw/" + name, 1);
    }
    makeDetours(names);
    for (int trial = 0; trial < 2000; ++trial) {
      const std::string written = anyOf(names);
      const std::string read = anyOf(names);
      const fs::path output = file("") / spellingOf(written);
      const fs::path input = file("") / spellingOf(read);
      QVERIFY2(touchesInput(output, {input}) == (written == read),
               (pathToText(output) + ' ' + pathToText(input)).c_str());
      QVERIFY(fs::equivalent(truePath(output), file("raw/" + written)));
    }
  }

  void noCommandHarmsAnInputUnderAnySpelling() {
    SKIP_ON_WINDOWS("Only an administrator may make links.");
    place_->write("raw/in.tif", 1);
    place_->write("raw/in.zarr", 1);
    place_->write("raw/dark.tif", 2);
    writeVolume(file("raw/psf.tif"), place_->psf);
    const std::string solve = "deconvolve raw/in.tif --device cpu --iterations 1 ";
    QCOMPARE(run(solve + "--psf raw/psf.tif -o raw/result.tif").status, 0);
    writeBytes(file("raw/matrix.tif"), "1 0 0 0\n0 1 0 0\n0 0 1 0\n");
    fs::create_symlink("in.tif", file("raw/in.html"));
    makeDetours(
        {"in.tif", "in.zarr", "dark.tif", "psf.tif", "result.tif", "matrix.tif", "in.html"});
    fs::remove(file("far/hard-in.html"));
    fs::create_hard_link(file("raw/in.tif"), file("far/hard-in.html"));
    const std::vector<std::pair<std::string, std::string>> commands{
        {solve + "--psf raw/psf.tif -o", "in.tif"},
        {solve + "--psf raw/psf.tif -o", "psf.tif"},
        {solve + "--recipe raw/result.tif -o", "result.tif"},
        {solve + "--psf raw/psf.tif -o new.tif --report", "in.html"},
        {"correct raw/in.tif --device cpu --dark raw/dark.tif -o", "dark.tif"},
        {"transform raw/in.tif --device cpu --matrix raw/matrix.tif -o", "matrix.tif"},
        {"convert raw/in.zarr -o", "in.zarr"},
        {"convert raw --names in*.tif -o", "in.tif"},
        {"psf inspect raw/psf.tif --psf-as-is --otf", "psf.tif"},
        {"radialft raw/psf.tif", "psf.tif"}};
    const Snapshot before = snapshotOf(file(""));
    for (int round = 0; round < 6; ++round) {
      for (const auto& [command, input] : commands) {
        const std::string line = fmt::format("{} \"{}\" {}", command, spellingOf(input),
                                             command.starts_with("radialft") ? "" : "--overwrite");
        VERIFY_CONTAINS(line + ": " + run(line).messages, "is also an input");
        QVERIFY2(snapshotOf(file("")) == before, line.c_str());
      }
    }
  }

  void cudaDeconDoesNotWriteOverAnotherOfItsInputs() {
    fs::create_directory(file("GPUdecon"));
    place_->write("GPUdecon/a.tif", 1);
    place_->write("GPUdecon/a_decon.tif", 2);
    VERIFY_CONTAINS(run("cudadecon GPUdecon a psf.tif --output-dir .").messages, "also an input");
  }

  void aBatchDoesNotRemakeItsOwnRecipe() {
    place_->write("raw/a.tif", 1);
    QCOMPARE(batch("raw").status, 0);
    place_->write("raw/b.tif", 2);
    VERIFY_CONTAINS(batch("raw", {"--recipe", "out/a.tif", "--overwrite"}).messages,
                    "1 done, 1 up to date");
    VERIFY_CONTAINS(batch("raw", {"--recipe", "out/a.tif", "--overwrite", "--tv", "0.1"}).messages,
                    "also an input");
  }

  void theResultOfAnotherStackOfThatNameStays() {
    fs::create_directory(file("day2"));
    place_->write("raw/a.tif", 1);
    place_->write("day2/a.tif", 2);
    QCOMPARE(batch("raw").status, 0);
    for (const QStringList& flags : {QStringList(), {"--overwrite"}}) {
      const Outcome refused = batch("day2", flags);
      QCOMPARE(refused.status, 1);
      VERIFY_CONTAINS(refused.messages, "another stack of that name");
      QCOMPARE(refused.messages.find("--overwrite"), std::string::npos);
    }
    QVERIFY(place_->isResultOf("out/a.tif", 1));
    fs::rename(file("raw"), file("moved"));
    VERIFY_CONTAINS(batch("moved").messages, "1 up to date");
  }

  void stacksWithEqualNamesSizesAndTimesAreToldApart() {
    const auto then = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const unsigned day : {1U, 2U}) {
      const fs::path folder = file(fmt::format("day{}", day));
      fs::create_directory(folder);
      writeVolume(folder / "a.zarr", Workplace::stack(day));
      for (unsigned z = 0; z < 6; ++z) {
        writeVolume(folder / fmt::format("b_z{}.tif", z), Workplace::stack(1 + z * day, 1));
      }
      for (const fs::path& entry : fs::recursive_directory_iterator(folder)) {
        if (fs::is_regular_file(entry)) {
          fs::last_write_time(entry, then);
        }
      }
    }
    QCOMPARE(batch("day1").status, 0);
    const Snapshot results = snapshotOf(file("out"));
    VERIFY_CONTAINS(batch("day2").messages, "0 done, 2 failed");
    VERIFY_CONTAINS(batch("day2", {"--overwrite", "--tv", "0.1"}).messages, "0 done, 2 failed");
    QVERIFY(fs::remove(file("out/results-2.html")));
    QVERIFY(snapshotOf(file("out")) == results);
  }

  void theResultOfALikeStackElsewhereIsSetAside() {
    place_->write("raw/a.tif", 1);
    QCOMPARE(batch("raw").status, 0);
    fs::rename(file("raw"), file("moved"));
    QCOMPARE(batch("moved", {"--overwrite", "--tv", "0.1"}).status, 0);
    QVERIFY(place_->isResultOf("out/a.tif.outdated1", 1));
  }

  void aWatchKeepsAResultWhenALaterNameMakesItsOwnAmbiguous() {
    writeVolume(file("raw/mouse1.tif"), Workplace::stack(1, 1));
    QProcess watch;
    place_->start(watch, {"batch", "raw", "-o", "out", "--psf", "psf.tif", "--watch", "--settle",
                          "0.1", "--idle", "4"});
    QTRY_VERIFY_WITH_TIMEOUT(exists(file("out/mouse1.tif")), 60'000);
    const std::string result = readBytes(file("out/mouse1.tif"));
    writeVolume(file("raw/mouse2.tif"), Workplace::stack(2, 1));
    VERIFY_CONTAINS(outcomeOf(watch).messages, "1 done, 1 failed");
    QVERIFY(readBytes(file("out/mouse1.tif")) == result);
  }

  void aResultIsReplacedOnlyIfItsDataIsStillThere() {
    for (const std::string format : {"tif", "ome.zarr"}) {
      const QStringList flags{"--overwrite", "--format", format.c_str()};
      const std::string result = "out/a." + format;
      place_->write("raw/a.tif", 1);
      VERIFY_CONTAINS(batch("raw", flags + QStringList{"--tv", "0.1"}).messages, "1 done");
      VERIFY_CONTAINS(batch("raw", flags).messages, "1 done");
      QVERIFY(!exists(file(result + ".outdated1")));
      place_->write("raw/a.tif", 2);
      VERIFY_CONTAINS(batch("raw", flags).messages, "a." + format + ".outdated1");
      QVERIFY(place_->isResultOf(result, 2));
      QVERIFY(place_->isResultOf(result + ".outdated1", 1));
    }
  }

  void aDamagedResultIsNotUpToDate() {
    place_->write("raw/a.ome.zarr", 1);
    place_->write("raw/b.tif", 2);
    QCOMPARE(batch("raw").status, 0);
    fs::remove_all(file("out/a.ome.zarr/0/0"));
    fs::resize_file(file("out/b.tif"), fs::file_size(file("out/b.tif")) - 20);
    const Outcome refused = batch("raw");
    VERIFY_CONTAINS(refused.messages, "0 done, 2 failed");
    VERIFY_CONTAINS(refused.messages, "If it is a result that was cut short");
    VERIFY_CONTAINS(batch("raw", {"--overwrite"}).messages, "1 done, 1 failed");
    QVERIFY(place_->isResultOf("out/a.ome.zarr", 1));
  }

  void aWatchDeletesOnlyTheResultOfAStackThatHasGrown() {
    const Volume whole = Workplace::stack(1, 8);
    const Volume other = Workplace::stack(2, 10);
    writeVolume(file("raw/a.tif"), crop(whole, wholeBox({18, 14, 5})));
    QProcess watch;
    place_->start(watch,
                  {"batch", "raw", "-o", "out", "--psf", "psf.tif", "--watch", "--settle", "0.1"});
    const auto end = qScopeGuard([&] {
      watch.kill();
      watch.waitForFinished();
    });
    const auto resultHas = [&](std::int64_t planes) {
      std::int64_t found = 0;
      errorOf([&] { found = openStack(file("out/a.tif"))->info().extent.z; });
      return found == planes && !exists(unfinishedFolder(file("out/a.tif")));
    };
    QTRY_VERIFY_WITH_TIMEOUT(resultHas(5), 60'000);
    writeVolume(file("raw/a.tif"), whole);
    QTRY_VERIFY_WITH_TIMEOUT(resultHas(8), 60'000);
    QCOMPARE(filesUnder(file("out")), "a.tif");
    writeVolume(file("raw/a.tif"), other);
    QTRY_VERIFY_WITH_TIMEOUT(resultHas(10), 60'000);
    QVERIFY(place_->isResultOf("out/a.tif", other, place_->psf));
    QVERIFY(place_->isResultOf("out/a.tif.outdated1", whole, place_->psf));
  }

  void aSolveThatSixteenBitsCannotHoldIsFinishedAsFloats() {
    const Volume bright = randomVolume({18, 14, 6}, 1, 1e7, 2e7);
    const Volume dim = Workplace::stack(2);
    writeChannels(file("in.tif"), {bright, dim});
    for (const char* output : {"a.tif", "a.ome.tif", "a.ome.zarr"}) {
      const QStringList command{"deconvolve", "in.tif", "--psf", "psf.tif", "-o", output};
      const Outcome refused = place_->run(command + QStringList{"--uint16"});
      QCOMPARE(refused.status, 1);
      VERIFY_CONTAINS(refused.messages.substr(refused.messages.rfind("limpid: ")), "channel 2");
      QVERIFY(!exists(file(output)));
      VERIFY_CONTAINS(place_->run(command).messages, "Resuming: 2 of 2 pieces are done.");
      QVERIFY(place_->isResultOf(output, bright, place_->psf));
      const Volume resumed = readChannel(file(output), 1);
      QCOMPARE(place_->run(command + QStringList{"--overwrite"}).status, 0);
      QCOMPARE(relativeError(resumed, readChannel(file(output), 1)), 0);
    }
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::KeepingTest)
#include "keeping_test.moc"
