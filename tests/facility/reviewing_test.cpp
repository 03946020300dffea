#include <QTest>

#include "core/base/paths.h"
#include "core/base/platform_settings.h"
#include "core/engine/raw_stack.h"
#include "core/image/computed_source.h"
#include "core/io/stack_file.h"
#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {

class ReviewingTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;

  Outcome run(const std::string& line) const { return runIn(folder_ / "", "limpid " + line); }

  void writeRaw(const std::string& name, unsigned seed) const {
    create_directories((folder_ / name).parent_path());
    writeStack(folder_ / name, *imageOf({{40, 36, 12}, {{}}, seed, 6}));
  }

  std::filesystem::path rawOf(const char* result) const {
    return findRawStack(folder_ / result).value_or(RawStack()).path;
  }

  int countIn(const char* file, const char* text) const {
    return QString::fromStdString(readBytes(folder_ / file)).count(text);
  }

 private slots:
  void init() {
    folder_ = {};
    writeVolume(folder_ / "psf.tif", gaussianVolume({9, 9, 9}, {4, 4, 4}, {1.1, 1.1, 1.1}),
                {0.1, 0.1, 0.25});
  }

  void aResultFindsItsOwnRawStack() {
    writeRaw("study/patient/a.tif", 1);
    create_directories(folder_ / "far/away");
    QCOMPARE(
        run("deconvolve study/patient/a.tif --psf psf.tif --iterations 2 -o far/away/blind.tif")
            .status,
        0);
    QCOMPARE(rawOf("far/away/blind.tif"), truePath(folder_ / "study/patient/a.tif"));
    QCOMPARE(countIn("far/away/blind.tif", "patient") + countIn("far/away/blind.tif", "a.tif"), 0);

    // On another computer, converted and renamed, beside a namesake.
    remove_all(settingsFolder());
    writeRaw("far/away/blind-.tif", 2);
    QCOMPARE(rawOf("far/away/blind.tif"), "");
    VERIFY_CONTAINS(errorOf([&] {
                      openRawStack(folder_ / "far/away/blind-.tif", folder_ / "far/away/blind.tif");
                    }),
                    "not made from");
    QCOMPARE(run("convert study/patient/a.tif -o far/copy.ome.tif").status, 0);
    QCOMPARE(rawOf("far/away/blind.tif").filename(), "copy.ome.tif");
  }

  void rawValuesStandInTheResultsGeometry() {
    writeRaw("a.tif", 1);
    QCOMPARE(run("deconvolve a.tif --psf psf.tif --iterations 2 --region 5:30,4:20,2:9 -o part.tif")
                 .status,
             0);
    const auto raw =
        inResultGeometry(openRawStack(folder_ / "a.tif", folder_ / "part.tif"), {"cpu"});
    QCOMPARE(relativeError(readVolume(*raw, {}, wholeBox({25, 16, 7})),
                           crop(readChannel(folder_ / "a.tif"), {{5, 4, 2}, {25, 16, 7}})),
             0);
    VERIFY_CONTAINS(run("profile part.tif --show both --from 0,0,0 --to 9,0,0").output,
                    "distance_um,raw,result\n");
  }

  void copiesOfTheRawStackAreNotTakenForIt() {
    const auto write = [&](const char* name, double pixel, float middle) {
      const StackInfo info{.extent = {12, 12, 6}, .channels = 3, .voxelSize = {pixel, pixel, 0.25}};
      writeStack(folder_ / name,
                 ComputedSource(info, [=](Frame frame, const Box& box, const std::stop_token&) {
                   return makeVolume(box.extent, [&](Index3 at) {
                     return box.origin.x + at.x + (frame.channel == 1 ? middle : 1);
                   });
                 }));
    };
    write("a.tif", 0.05, 1);
    write("b.tif", 0.1, 2);
    write("c.tif", 0.1, 1);
    QCOMPARE(run("denoise c.tif --iterations 2 -o smooth.tif").status, 0);
    QCOMPARE(rawOf("smooth.tif").filename(), "c.tif");
  }

  void paddingIsNoRawValue() {
    writeRaw("a.tif", 1);
    QCOMPARE(run("deconvolve a.tif --psf psf.tif --iterations 2 --chromatic \"-0.3 0 0\" -o b.tif")
                 .status,
             0);
    VERIFY_CONTAINS(run("profile b.tif --show both --from 0,9,5 --to 9,9,5").output,
                    "\n0,,\n0.1,,\n");
    VERIFY_CONTAINS(run("profile b.tif --show raw --from 0,9,5 --to 9,9,5").output,
                    "\n0,\n0.1,\n0.2,\n0.3,");
  }

  void whatOnlyStepsMadeIsNoResult() {
    writeRaw("a.tif", 1);
    run("deskew a.tif --angle 30 -o straight.tif");
    run("denoise a.tif --iterations 2 -o smooth.tif");
    QVERIFY(!isSolvedResult(openStack(folder_ / "straight.tif")->info()));
    QVERIFY(isSolvedResult(openStack(folder_ / "smooth.tif")->info()));
  }

  void aBatchEndsWithOnePage() {
    writeRaw("private/a&b.tif", 1);
    writeRaw("private/c.tif", 2);
    writeBytes(folder_ / "private/cut.tif", readBytes(folder_ / "private/c.tif").substr(0, 300));
    const std::string batch = "batch private --psf psf.tif --iterations 3 --uint16 -o out";
    VERIFY_CONTAINS(run(batch).messages, "16-bit scale is its own");
    const std::string page = readBytes(folder_ / "out/results.html");
    VERIFY_CONTAINS(page, "2 done, 1 failed.");
    VERIFY_CONTAINS(page, "<h2>a&#38;b.tif</h2>");
    QCOMPARE_LT(page.find("<h2>cut.tif</h2>"), page.find("<h2>c.tif</h2>"));
    QCOMPARE(countIn("out/results.html", "data:image/png"), 4);
    QCOMPARE(countIn("out/results.html", "16-bit scale is its own"), 2);
    QCOMPARE(countIn("out/results.html", "private"), 0);

    run(batch);
    QCOMPARE(countIn("out/results.html", "Done, with"), 2);
    VERIFY_CONTAINS(run(batch + " --check-each").messages, "Checking the result of c.tif");
    QCOMPARE(countIn("out/results.html", "Done, with"), 0);
    QCOMPARE(countIn("out/results.html", "class=\"verdict\""), 3);

    writeBytes(folder_ / "out/results.html", "My own notes");
    run(batch);
    QCOMPARE(readBytes(folder_ / "out/results.html"), "My own notes");
    QCOMPARE(countIn("out/results-2.html", "data:image/png"), 4);
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::ReviewingTest)
#include "reviewing_test.moc"
