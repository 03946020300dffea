// The fit in the real program: results, recipes, batches, beads and sheared PSFs.

#include <fmt/format.h>

#include <QTest>

#include "core/psf/figures.h"
#include "core/psf/model.h"
#include "core/psf/prepare.h"
#include "core/recipe/command_line.h"
#include "core/recipe/recipe_file.h"
#include "core/recipe/recipe_json.h"
#include "tests/support/deep_sample.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/shared_files.h"
#include "tests/support/solving.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {

class FitCommandsTest : public QObject {
  Q_OBJECT

  std::optional<ScratchFolder> folder_;

  std::filesystem::path file(std::string_view name) const { return *folder_ / name; }

  void write(std::string_view name, const Volume& counts, Modality modality) const {
    const auto stack = stackWith(infoOf(counts.extent(), modality), counts);
    copyStack(*stack, *createStack(file(name), stack->info(), IfExists::Replace));
  }

  void record(std::string_view name, unsigned seed) const {
    constexpr Index3 kStack{20, 20, 14};
    Optics optics = opticsInto(1.36, Modality::Confocal, kStack.z);
    optics.depth += 4;
    write(name,
          photographed(blurPlaneByPlane(threads(kStack, 9000, seed), optics, {15, 15, 15}), seed),
          optics.modality);
  }

  /// Fails the test unless the command succeeds.
  std::string run(std::string_view words) const {
    const Outcome outcome = runIn(file(""), fmt::format("limpid {} --device cpu", words));
    if (outcome.status != 0) {
      throw std::runtime_error(outcome.messages);
    }
    return outcome.messages;
  }

  static bool hasFitted(const std::string& messages) {
    return messages.find("Fitting the PSF") != std::string::npos;
  }

 private slots:
  void init() {
    folder_.emplace();
    std::filesystem::create_directory(file("raw"));
    record("raw/a.ome.tif", 1);
  }

  void autoFitsAndTheResultReplaysWithoutAFit() {
    const std::string said = run("deconvolve raw/a.ome.tif --report a.html -o a.tif");
    VERIFY_CONTAINS(said, "less cross-validation error");
    VERIFY_CONTAINS(readBytes(file("a.html")), "describe the blur rather than the sample");
    const Recipe recipe = loadRecipe(file("a.tif"));
    QVERIFY(recipe.fitted.optics.flipZ == false && recipe.psfModel == PsfModelSettings());
    QVERIFY(!hasFitted(run("deconvolve raw/a.ome.tif --recipe a.tif -o b.tif")));
    QCOMPARE(relativeError(readChannel(file("b.tif")), readChannel(file("a.tif"))), 0);

    const std::string line = commandLineFor(recipe, "raw/a.ome.tif", "c.tif");
    QCOMPARE(runScript(file(""), line).status, 0);
    QCOMPARE(relativeError(readChannel(file("c.tif")), readChannel(file("a.tif"))), 0);

    run("deconvolve raw/a.ome.tif --recipe a.tif --no-fit-psf -o d.tif");
    QCOMPARE_GT(relativeError(readChannel(file("d.tif")), readChannel(file("a.tif"))), 0.05);
  }

  void iterationsOrItsSwitchTurnItOff() {
    QVERIFY(!hasFitted(run("deconvolve raw/a.ome.tif --iterations 3 -o a.tif")));
    QVERIFY(!hasFitted(run("deconvolve raw/a.ome.tif --no-fit-psf -o b.tif")));
  }

  void aBatchFitsOnce() {
    record("raw/b.ome.tif", 2);
    const std::string said = run("batch raw --iterations 3 --fit-psf -o out");
    QVERIFY(hasFitted(said) && said.find("Fitting the PSF") == said.rfind("Fitting the PSF"));
    record("raw/c.ome.tif", 3);
    QVERIFY(!hasFitted(run("batch raw --iterations 3 --fit-psf -o out")));
    std::vector<FittedPsf> fits;
    for (const auto& entry : std::filesystem::directory_iterator(file("out"))) {
      if (entry.path().extension() == ".tif") {
        fits.push_back(loadRecipe(entry.path()).fitted);
      }
    }
    QVERIFY(fits.size() == 3 && fits[0] != FittedPsf() && std::ranges::count(fits, fits[0]) == 3);
  }

  void aBlankFirstStackHasNoSayInTheFit() {
    std::filesystem::create_directory(file("late"));
    write("late/a.ome.tif", photographed(makeVolume({20, 20, 14}, [](Index3) { return 0; }), 1),
          Modality::Confocal);
    QVERIFY(!hasFitted(run("batch late -o out")));
    record("late/b.ome.tif", 2);
    QVERIFY(hasFitted(run("batch late -o out")));
  }

  void theFitAloneServesAsARecipe() {
    QVERIFY(hasFitted(run("psf fit raw/a.ome.tif --sample-index 1.36 -o psf.tif")));
    const Recipe recipe = loadRecipe(file("psf.tif"));
    QVERIFY(recipe.fitted.optics.sampleIndex.empty() && recipe.fitted.optics.depth.at(0) > 2);
    const std::string said =
        run("deconvolve raw/a.ome.tif --recipe psf.tif --iterations 2 -o a.tif");
    VERIFY_CONTAINS(said, "The PSF follows the depth");
    const Outcome taken = runIn(file(""), "limpid psf fit raw/a.ome.tif -o psf.tif");
    QVERIFY(taken.status == 1 && !hasFitted(taken.messages));
  }

  void beadsGiveTheFlawsOfTheObjective() {
    constexpr Index3 kField{120, 64, 31};
    Optics optics = opticsInto(1.518, Modality::Widefield, 1);
    optics.effectiveAperture = 1.15;
    optics.spherical = -0.03;
    optics.astigmatism = 0.025;
    optics.comaY = 0.015;
    Volume beads = makeVolume(kField, [](Index3) { return 0; });
    beads[{30, 32, 15}] = beads[{90, 31, 15}] = 4e6;
    write("beads.ome.tif", photographed(blurPlaneByPlane(beads, optics, {101, 101, 31}), 1),
          optics.modality);
    const std::string said = run("psf fit beads.ome.tif --diffraction scalar -o psf.tif");
    VERIFY_CONTAINS(said, "astigmatism (0.05 waves RMS)");
    const PsfModelSettings found = loadRecipe(file("psf.tif")).beadFit.optics;
    QVERIFY(loadRecipe(file("psf.tif")).psfModel.depth.empty());
    QCOMPARE_LT(std::abs(found.effectiveAperture.at(0).value() - 1.15), 0.03);
    QCOMPARE_LT(std::abs(found.spherical.at(0).value() + 0.03), 0.005);
    QCOMPARE_LT(std::abs(found.astigmatism.at(0).value() - 0.025), 0.005);
    QCOMPARE_LT(std::abs(found.comaY.at(0).value() - 0.015), 0.005);
    const std::string again =
        "limpid psf generate --recipe psf.tif --like beads.ome.tif --overwrite -o b.tif ";
    VERIFY_CONTAINS(
        runIn(file(""), again + "--emission 650 --sample-index water --depth 5").messages,
        "Optics fitted to beads: effective NA");
    VERIFY_CONTAINS(runIn(file(""), again + "--na 1.45").messages, "another objective");
  }

  void aRealBeadIsMatchedInWidth() {
    const auto path = sharedFolder() / "data/stacks/widefield-psf-na085" /
                      "psf_wl520nm_z300nm_x130nm_na0.85_n1.0.tif";
    if (!std::filesystem::exists(path)) {
      QSKIP("The public files are not here.");
    }
    std::filesystem::copy_file(path, file("bead.tif"));
    run("psf fit bead.tif --model widefield --na 0.85 --immersion-index air --emission 520 "
        "--voxel-size 0.13,0.13,0.3 -o psf.tif");
    const Widths model = measureFigures(readChannel(file("psf.tif"))).voxels;
    const Widths bead =
        measureFigures(preparePsf(readChannel(path), {999, 999, 999}, {}).kernel).voxels;
    for (const int axis : kAxes) {
      QCOMPARE_LT(std::abs(model[axis].value() / bead[axis].value() - 1), 0.1);
    }
  }

  void aShearedPsfIsStraightenedOnlyForAStackThatIs() {
    // Planes 0.2 um apart along a scan at 30 degrees lie 0.1 um apart, and slide by 1.73 pixels.
    const auto psfThatSlides = [](double pixels) {
      return normalisePsf(makeVolume({11, 45, 19},
                                     [&](Index3 at) {
                                       const double z = at.z - 9;
                                       return std::exp(-(std::pow(at.x - 5, 2) +
                                                         std::pow(at.y - 22 + pixels * z, 2)) /
                                                           3 -
                                                       z * z / 16);
                                     }))
          .kernel;
    };
    writeVolume(file("psf.tif"), psfThatSlides(std::sqrt(3.0)), {0.1, 0.1, 0.2});
    const Volume truth = threads({32, 48, 24}, 9000, 1);
    for (const bool skewed : {true, false}) {
      writeVolume(file("scan.tif"),
                  photographed(blurDirectly(truth, psfThatSlides(skewed ? std::sqrt(3.0) : 0)), 1),
                  {0.1, 0.1, skewed ? 0.2 : 0.1});
      run("deconvolve scan.tif --psf psf.tif --iterations 2 --fit-psf --overwrite -o a.tif");
      const FittedPsf found = loadRecipe(file("a.tif")).fitted;
      QCOMPARE(found.deskewAngle.has_value(), !skewed);
      QVERIFY(skewed || (std::abs(found.deskewAngle.value() - 30) < 3 && found.deskewAxis == 1 &&
                         !found.isRotated));
    }
  }

  void slipsInFittedValuesAreNamed() {
    for (const auto& [text, cause] : {std::pair(R"({"dpeth": 3})", "dpeth"),
                                      {R"({"depth": -3})", "depth"},
                                      {"3", "an object"}}) {
      VERIFY_CONTAINS(errorOf([&] {
                        recipeFromJson(fmt::format(R"({{"limpid": 2, "fitted-psf": {}}})", text));
                      }),
                      cause);
    }
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::FitCommandsTest)
#include "fit_commands_test.moc"
