// Runs the real program.

#include "core/recipe/command_line.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include "core/base/text.h"
#include "core/recipe/recipe_file.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/systems.h"
#include "tests/support/volumes.h"

namespace limpid::test {

class CommandLineTest : public QObject {
  Q_OBJECT

  std::optional<ScratchFolder> folder_;
  const Volume stack_ = spottedStack({23, 17, 7});
  const Volume psf_ = lopsidedPsf({5, 4, 3});

  std::filesystem::path file(std::string_view name) const { return *folder_ / name; }

  Outcome run(const QString& script) const { return runScript(file(""), script.toStdString()); }

 private slots:
  void init() {
    folder_.emplace();
    writeVolume(file("in.tif"), stack_);
    writeVolume(file("psf.tif"), psf_);
  }

  void deconvolvesAndRecordsHow() {
    const Outcome outcome =
        run("limpid deconvolve --psf psf.tif in.tif --psf-as-is --iterations 7 --background 4 "
            "--noise-floor 4 --tv "
            "0.01 --pnorm 0.8:0.002 --acceleration none --voxel-size 0.1,0.12,0.3 -o out.tif");
    QCOMPARE(outcome.status, 0);
    QCOMPARE(outcome.output, "");
    VERIFY_CONTAINS(outcome.messages, "Background: 4 counts");
    VERIFY_CONTAINS(outcome.messages, "100 %");
    const Problem problem{
        .data = stack_,
        .psf = psf_,
        .settings = {Acceleration::None, Boundary::Open, {{1, 0.01}, {0.8, 0.002}}},
        .background = 4,
        .iterations = 7};
    QCOMPARE_LT(relativeError(readChannel(file("out.tif")), solveWithOracle(problem)), 1e-4);

    const auto info = QJsonDocument::fromJson(run("limpid info out.tif --json").output.c_str());
    QCOMPARE(info["shape_tczyx"].toArray(), QJsonArray({1, 1, 7, 17, 23}));
    QCOMPARE(info["dtype"], "float32");
    QCOMPARE(info["voxel_um"]["y"].toDouble(), 0.12);
    QCOMPARE(info["recipe"]["run"]["frames"][0]["background"], 4);
  }

  void stepsHaveCommandsOfTheirOwn() {
    writeBytes(file("shift.csv"), "1,0,0,0.2\r\n0,1,0,0\r\n0,0,1,0\r\n");
    QCOMPARE(run("limpid transform in.tif --matrix shift.csv --interpolation cubic -o moved.tif &&"
                 "limpid filter in.tif --kernel-x -0,0,0,0,1 --edges zero -o filtered.tif &&"
                 "limpid deskew in.tif --angle -30 --axis y --rotate -o a.tif &&"
                 "limpid apply in.tif --recipe a.tif -o b.tif")
                 .status,
             0);
    QVERIFY(readBytes(file("a.tif")) == readBytes(file("b.tif")));
    const Volume shifted = makeVolume(stack_.extent(), [&](Index3 at) {
      return at.x < 2 ? 0 : stack_.valueAt(at - Index3{2, 0, 0});
    });
    QCOMPARE_LT(relativeError(readChannel(file("moved.tif")), shifted), 1e-5);
    QCOMPARE_LT(relativeError(readChannel(file("filtered.tif")), shifted), 1e-6);

    const auto printed = [&](const char* script) {
      return QJsonDocument::fromJson(run(script).output.c_str());
    };
    const auto scores = printed("limpid correlate moved.tif in.tif filtered.tif --json")["scores"];
    QCOMPARE_LT(scores[0].toDouble(1), 0.9);
    QCOMPARE_GT(scores[1].toDouble(), 0.9999);
    const auto shift =
        printed("limpid register moved.tif --reference in.tif --json -o back.tif")["shift_voxels"];
    QCOMPARE_LT(std::hypot(shift[0].toDouble() - 2, shift[1].toDouble(), shift[2].toDouble()), 0.1);

    VERIFY_CONTAINS(run("limpid correlate in.tif psf.tif").messages, "5 x 4 x 3");
    VERIFY_CONTAINS(run("limpid correct in.tif --dark a.tif -o a.tif --overwrite").messages,
                    "also an input");
    QCOMPARE(run("limpid filter in.tif -o c.tif").status, 2);
  }

  void aResultServesAsARecipeAndFlagsOverrideIt() {
    QCOMPARE(
        run("limpid deconvolve in.tif --psf psf.tif --psf-as-is --iterations 9 --tv 0.01 --region "
            "1:9,2:9,0:4 -o a.tif &&"
            "limpid deconvolve in.tif --recipe a.tif -o b.tif &&"
            "limpid deconvolve in.tif --recipe a.tif --no-psf-as-is --pnorm 2:1 --region all "
            "-o c.tif")
            .status,
        0);
    QVERIFY(readBytes(file("a.tif")) == readBytes(file("b.tif")));
    QCOMPARE(readChannel(file("a.tif")).extent(), (Index3{8, 7, 4}));
    const Recipe overridden = loadRecipe(file("c.tif"));
    QVERIFY(
        (overridden ==
         Recipe{.psfs = overridden.psfs, .iterations = 9, .solver = {.regularisers = {{2, 1}}}}));
  }

  void aCopiedCommandLineRunsItsRecipe() {
    const Recipe recipe{
        .psfs = {writeVolume(file(allowedName("it's a \"Δ\" $(PSF).tif")), psf_)},
        .psfAsIs = true,
        .iterations = 3,
        .backgrounds = {-1.0 / 3},
        .noiseFloors = {2.5},
        .gains = {0.46},
        .camera = {false, false, false, false, false},
        .scaleToWholePsf = false,
        .solver = {Acceleration::Biggs, Boundary::Periodic, {{1, 1e-5}, {0.7, 0.1}}},
        .voxelSize = {{}, {}, 0.25},
        .region = Box{{1, 2, 0}, {4, 6, 3}}};
    QCOMPARE(run(QString::fromStdString(commandLineFor(recipe, "in.tif", "-a b.tif"))).status, 0);
    QVERIFY(loadRecipe(file("-a b.tif")) == recipe);
  }

  void convertKeepsVoxelsAndType() {
    QCOMPARE(run("limpid convert in.tif -o copy.tif").status, 0);
    QVERIFY(std::ranges::equal(readChannel(file("copy.tif")).bytes(), stack_.bytes()));
    VERIFY_CONTAINS(run("limpid info copy.tif").output, "0.1 x 0.1 x 0.3 um");
  }

  void failsClearlyAndWritesNothing_data() {
    QTest::addColumn<QString>("command");
    QTest::addColumn<int>("status");
    QTest::addColumn<QString>("cause");
    const auto row = [](const QString& command, int status, const QString& cause) {
      QTest::newRow(qPrintable(command)) << command << status << cause;
    };
    const QString job = "limpid deconvolve in.tif --psf psf.tif -o out.tif ";
    row("limpid deconvolve absent.tif --psf psf.tif -o out.tif", 1, "absent.tif");
    row("limpid deconvolve cut.tif --psf psf.tif -o out.tif", 1, "cut off");
    row("limpid deconvolve text.tif --psf psf.tif -o out.tif", 1, "not in the TIFF format");
    row("limpid deconvolve in.tif --psf empty.tif -o out.tif", 1, "empty.tif");
    row("limpid deconvolve in.tif --psf psf.tif -o text.tif", 1, "--overwrite");
    row("limpid deconvolve in.tif --psf psf.tif -o ./in.tif --overwrite", 1, "also an input");
    row("limpid deconvolve in.tif --psf psf.tif -o nowhere/out.tif", 1, "nowhere");
#ifdef Q_OS_UNIX
    row("ulimit -f 8; " + job, 1, "out.tif");
#endif
    row(job + "--device cuda", 1, "No GPU can be used");
    row(job + "--memory 10K", 1, "is allowed");
    row(job + "--recipe in.tif", 1, "carries no recipe");
    row("limpid deconvolve in.tif -o out.tif", 2, "--psf");
    row(job + "--iterations 0", 2, "iterations must be from 1");
    row(job + "--iterations 2.5", 2, "whole number");
    row(job + "--tv -1", 2, "weight must be from 0");
    row(job + "--tv nan", 2, "weight must be from 0");
    row(job + "--tv 0,01", 2, "such as 0.5");
    row(job + "--pnorm 2.5:1", 2, "p must be from");
    row(job + "--pnorm 0.8", 2, "P:WEIGHT");
    row(job + "--background 1 --background 2", 2, "2 backgrounds");
    row(job + "--voxel-size 0,1,1", 2, "voxel-size must be from");
    row(job + "--region 0:24,0:5,0:5", 2, "reaches outside");
    row(job + "--boundary mirror", 2, "open or periodic");
    row(job + "--device gpu", 2, "cuda:N");
    row(job + "--memory lots", 2, "--memory");
    row(job + "--sharpen", 2, "--sharpen");
    row("limpid bench --grid 0,4,4", 2, "--grid");
    row("limpid bench --grid 90000,90000,900", 1, "of memory");
    row("limpid", 2, "deconvolve");
  }

  void failsClearlyAndWritesNothing() {
    QFETCH(const QString, command);
    QFETCH(const int, status);
    QFETCH(const QString, cause);
    const std::string input = readBytes(file("in.tif"));
    writeBytes(file("cut.tif"), input.substr(0, input.size() * 2 / 3));
    writeBytes(file("text.tif"), "Notes from Tuesday at the confocal");
    writeVolume(file("empty.tif"), makeVolume({5, 5, 5}, [](Index3) { return 0; }));
    const std::int64_t files = folder_->fileCount();

    const Outcome outcome = run(command);
    VERIFY_CONTAINS(outcome.messages, cause.toStdString());
    QCOMPARE(outcome.status, status);
    QCOMPARE(folder_->fileCount(), files);
    QVERIFY(readBytes(file("in.tif")) == input);
  }

  void ctrlCKeepsTheOldResult() {
    SKIP_ON_WINDOWS("Ctrl-C would reach every program of the console.");
    writeBytes(file("out.tif"), "earlier");
    QProcess shell;
    shell.setReadChannel(QProcess::StandardError);
    startScript(
        file(""),
        "exec limpid deconvolve in.tif --psf psf.tif --iterations 100000 -o out.tif --overwrite",
        shell);
    QVERIFY(shell.waitForReadyRead());
    run(QString("kill -INT %1").arg(shell.processId()));
    QVERIFY(shell.waitForFinished());
    QCOMPARE(shell.exitCode(), 1);
    VERIFY_CONTAINS(shell.readAllStandardError().toStdString(), "Interrupted");
    QCOMPARE(readBytes(file("out.tif")), "earlier");
    QCOMPARE(folder_->fileCount(), 3);
  }

  void worksWithoutAGpuOrItsModule() {
    const auto devices = QJsonDocument::fromJson(run("limpid devices --json").output.c_str());
    QCOMPARE(devices["devices"][0]["id"], "cpu");
    QVERIFY(devices["why_no_gpu"].isString());

    std::filesystem::create_directories(file("lib/limpid"));
    std::filesystem::create_directories(file("bin"));
    const std::string program =
        QSysInfo::productType() == "windows" ? "bin/limpid.exe" : "bin/limpid";
    std::filesystem::copy_file(programFolder() / ".." / program, file(program));
    writeBytes(file("lib/limpid/limpid-cuda.so"), "\n");
    writeBytes(file("lib/limpid/limpid-cuda.dll"), "\n");
    const Outcome broken = run(QDir::toNativeSeparators(
        "bin/limpid devices && bin/limpid deconvolve in.tif --psf psf.tif -o out.tif"));
    QCOMPARE(broken.status, 0);
    VERIFY_CONTAINS(broken.output, "does not load");
  }

  void benchReportsEachVariantBesideACopy() {
    const auto report =
        QJsonDocument::fromJson(run("limpid bench --grid 32,32,8 --json").output.c_str());
    QCOMPARE(report["iterations"].toObject().keys(),
             QStringList({"depth3", "hessian", "l1l2", "masked", "momentum", "pnorm",
                          "preconditioned", "tv", "tv_hessian"}));
    QCOMPARE(report["iterations"]["tv"]["grid_xyz"].toArray(), QJsonArray({32, 32, 8}));
    QCOMPARE(report["baselines"]["copy"]["copies"], 1);
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::CommandLineTest)
#include "command_line_test.moc"
