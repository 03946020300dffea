#include <QTest>
#include <cmath>
#include <random>

#include "core/engine/job.h"
#include "core/io/stack_file.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/command_line.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/recipe_json.h"
#include "core/steps/kinds/crop.h"
#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

/// In voxels, at the corners of the field.
double worstError(const ChannelOffset& found, const ChannelOffset& truth, Index3 extent) {
  double worst = 0;
  forEachIndex({2, 2, 1}, [&](Index3 corner) {
    const Vector3 at{1.0 * corner.x * extent.x, 1.0 * corner.y * extent.y, 0};
    const Vector3 error = placeInChannel(at, found, extent) - placeInChannel(at, truth, extent);
    worst = std::max(worst, std::hypot(error.x, error.y, error.z));
  });
  return worst;
}

std::shared_ptr<MemoryStack> afterSteps(const Source& stack, const Steps& before,
                                        const Steps& after) {
  const Recipe recipe{.method = MethodKind::None, .before = before, .after = after};
  auto result = std::make_shared<MemoryStack>(resultInfo(stack.info(), recipe));
  runJob(stack, recipe, {"cpu"}, *result);
  return result;
}

}  // namespace

class ChromaticTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  const ChannelOffset red_{{0.23, -0.11, 0.3}, 1.006, 0.4};

 private slots:
  void offsetsAreFoundToATenthOfAVoxel() {
    std::mt19937 random(3);
    const auto within = [&](double most) {
      return std::uniform_real_distribution<>(-most, most)(random);
    };
    for (unsigned seed = 1; seed <= 8; ++seed) {
      // Up to a second camera's 15 pixels and 2 degrees.
      const double wild = seed > 4 ? 5 : 1;
      const ChannelOffset truth{{within(0.3 * wild), within(0.3 * wild), within(0.4)},
                                1 + within(0.004 * wild),
                                within(0.4 * wild)};
      const Slide slide{{200, 160, 17}, {{}, truth}, seed, 50, 12, 300};
      const ChromaticMeasurement found = measureChromatic(*imageOf(slide), {}, {});
      QCOMPARE_LT(worstError(found.channels[1].offset, truth, slide.extent), 0.1);
      QCOMPARE_LT(found.channels[1].residual.x, 0.1);
      QVERIFY(found.warnings.empty());
    }
  }

  void correctedBeadsCoincide() {
    const Slide slide{.offsets = {{}, red_}};
    const auto beads = imageOf(slide);
    const auto corrected = afterSteps(*beads, {}, {correctionOf(measureChromatic(*beads, {}, {}))});
    QCOMPARE_LT(
        worstError(measureChromatic(*corrected, {}, {}).channels[1].offset, {}, slide.extent),
        0.05);
    QCOMPARE(relativeError(*corrected->volume({}), *beads->volume({})), 0);
  }

  void aCropKeepsTheOpticalAxis() {
    const auto beads = imageOf({.offsets = {{}, red_}});
    const step::Chromatic correction{{{}, red_}};
    const Box box{{70, 50, 0}, {50, 46, 17}};
    const Box inner{{6, 6, 3}, {34, 30, 10}};
    const Volume whole = crop(*afterSteps(*beads, {}, {correction})->volume({0, 1}), box);
    const auto part = afterSteps(*beads, {step::Crop{box}}, {correction});
    QCOMPARE_LT(relativeError(crop(*part->volume({0, 1}), inner), crop(whole, inner)), 1e-4);
  }

  void zIsReversedForAScanThatRunsTheOtherWay() {
    for (const bool nears : {false, true}) {
      MemoryStack stack({.extent = {9, 9, 21}, .voxelSize = {0.1, 0.1, 0.25}, .scan = {nears}});
      stack.write({}, {}, gaussianVolume({9, 9, 21}, {4, 4, 10}, {1, 1, 1}));
      const step::Chromatic correction{{{{0, 0, 0.5}}}, step::Chromatic::Scan::IntoSample};
      QCOMPARE_LT(
          std::abs(centroid(*afterSteps(stack, {}, {correction})->volume({})).z - (nears ? 12 : 8)),
          1e-3);
    }
  }

  void offsetsGoByEmissionWhereBothKnowIt() {
    const step::Chromatic correction{{{{}, 1, 0, 460}, {{0.1}, 1, 0, 520}, {{0.2}, 1, 0, 610}}};
    StackInfo stack{.channels = 3,
                    .channelInfo = {{.emission = 617}, {.transmitted = true}, {.emission = 509}}};
    QCOMPARE(mapped(correction.offsetsFor(stack), [](const auto& each) { return each.shift.x; }),
             (std::vector{0.2, 0.0, 0.1}));
    stack.channelInfo[0].emission = 670;
    VERIFY_CONTAINS(errorOf([&] { correction.offsetsFor(stack); }), "670 nm");
    VERIFY_CONTAINS(errorOf([&] { correction.offsetsFor({.channels = 2}); }), "3 rows");
  }

  void whatTheModelCannotCorrectIsSaid() {
    const Slide tilted{.extent = {200, 160, 17}, .offsets = {{}, red_}, .beads = 50, .tilt = 0.6};
    VERIFY_CONTAINS(measureChromatic(*imageOf(tilted), {}, {}).warnings.at(0).text,
                    "more than shift");
    const Slide dim{.offsets = {{}, red_}, .beads = 14, .photons = 25};
    VERIFY_CONTAINS(measureChromatic(*imageOf(dim), {}, {}).warnings.at(0).text, "brighter beads");
  }

  void unrelatedSpotsGiveNoCorrection() {
    for (const int strays : {0, 15, 150}) {
      const auto spots = imageOf({.offsets = {{}, {}}, .beads = 0, .strays = strays});
      VERIFY_CONTAINS(errorOf([&] { measureChromatic(*spots, {}, {}); }), "Record at least");
    }
  }

  void aTypedShiftSurvivesARecipe() {
    const Recipe typed =
        withFlags({}, {{"iterations", "3"}, {"chromatic", "0,0,0; 0.05, 0, -0.2"}});
    QVERIFY(chromaticIn(typed)->offsets.at(1) == (ChannelOffset{{0.05, 0, -0.2}}));
    QVERIFY(recipeFromJson(recipeToJson(typed)) == typed);
    VERIFY_CONTAINS(errorOf([] { withFlags({}, {{"chromatic", "0 0 0; 150 0 0"}}); }), "shift");
    VERIFY_CONTAINS(errorOf([] { withFlags({}, {{"chromatic", "0 0; 1 0"}}); }), "2 numbers");
  }

  void aFileOfRowsIsNotMisread() {
    const auto errorFor = [&](const char* text) {
      writeBytes(folder_ / "rows.csv", text);
      return errorOf([&] { withFlags({}, {{"chromatic", pathToText(folder_ / "rows.csv")}}); });
    };
    QCOMPARE(errorFor("dx,dy,dz\n0,0,0\n0.1,0,0.2\n"), "");
    VERIFY_CONTAINS(errorFor("Z (um),Y (um),X (um)\n0,0,0\n0.2,0,0.1\n"), "another order");
    VERIFY_CONTAINS(errorFor("x,y,z\n"), "no numbers");
  }

  void aFlatFieldStaysFlatToItsEdge() {
    writeVolume(folder_ / "flat.tif", makeVolume({16, 16, 12}, [](Index3) { return 1000; }));
    QCOMPARE(
        runIn(folder_ / "", "limpid apply flat.tif --chromatic 0.13,0,0.1 -o moved.tif").status, 0);
    const Volume moved = readChannel(folder_ / "moved.tif");
    QCOMPARE_LT(std::abs(moved[{8, 8, 6}] - 1000), 1);
    for (const float value : moved.voxels()) {
      QVERIFY(value == 0 || std::abs(value - 1000) < 1);
    }
  }

  void theCommandKeepsItWithAMicroscope() {
    ChannelOffset red = red_;
    red.emission = 610;
    const ChannelOffset blue{.emission = 460};
    writeStack(folder_ / "beads.ome.tif", *imageOf({.offsets = {blue, red}}));
    const Slide reversed{.offsets = {red, blue}, .seed = 2};
    writeStack(folder_ / "cell.ome.tif", *imageOf(reversed));
    const Outcome measured =
        runIn(folder_ / "", "limpid chromatic beads.ome.tif --microscope Slide");
    VERIFY_CONTAINS(measured.output, "Residual");
    QCOMPARE(runIn(folder_ / "",
                   "limpid deconvolve cell.ome.tif --microscope slide --method none -o out.ome.tif")
                 .status,
             0);
    const ChromaticMeasurement left = measureChromatic(*openStack(folder_ / "out.ome.tif"), {}, 1);
    QCOMPARE_LT(worstError(left.channels[0].offset, {}, reversed.extent), 0.1);

    const Microscope saved = loadMicroscope("Slide");
    for (const auto& [line, why] :
         {std::pair{"chromatic cell.ome.tif --microscope Slide", "--overwrite"},
          {"chromatic out.ome.tif --microscope Slide --overwrite", "corrected already"},
          {"microscope save slide --from cell.ome.tif --overwrite", "would lose"}}) {
      VERIFY_CONTAINS(runIn(folder_ / "", std::string("limpid ") + line).messages, why);
      QVERIFY(loadMicroscope("Slide") == saved);
    }
    StackInfo field = left.stack;
    QVERIFY(notesOnMicroscope(saved, saved.settings, field).empty());
    field.extent.x /= 4;
    VERIFY_CONTAINS(notesOnMicroscope(saved, saved.settings, field).at(0).text, "same centre");
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::ChromaticTest)
#include "chromatic_test.moc"
