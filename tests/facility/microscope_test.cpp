#include <QTest>

#include "core/base/mapped.h"
#include "core/base/platform_settings.h"
#include "core/io/stack_file.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/command_line.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/recipe_file.h"
#include "core/steps/kinds/crop.h"
#include "core/steps/kinds/deskew.h"
#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

StackInfo stackWith(std::initializer_list<double> emissions, double aperture = 1.4) {
  return {.extent = {8, 8, 8},
          .channels = std::ssize(emissions),
          .voxelSize = {0.1, 0.1, 0.3},
          .channelInfo = mapped(emissions,
                                [](double emission) {
                                  return ChannelInfo{.modality = Modality::Widefield,
                                                     .emission = emission};
                                }),
          .objective = {.numericalAperture = aperture, .immersionIndex = 1.518}};
}

}  // namespace

class MicroscopeTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;
  std::vector<std::filesystem::path> psfs_;

  Microscope threeColours() const {
    Recipe recipe{.psfs = psfs_, .iterations = 9, .backgrounds = {100, 110, 120}};
    recipe.psfModel.sampleIndex = {1.33};
    setChromatic(recipe, {{{}, {{0.1}}, {{0.2}}}});
    return microscopeOf("Axio", recipe, stackWith({460, 520, 610}));
  }

  Outcome run(const std::string& line) const { return runIn(folder_ / "", "limpid " + line); }

 private slots:
  void init() {
    remove_all(settingsFolder());
    folder_ = {};
    psfs_ = tabulated(3, [this](std::int64_t channel) {
      return writeVolume(folder_ / fmt::format("psf{}.tif", channel),
                         gaussianVolume({9, 9, 7}, {4, 4, 3}, {1 + 0.1 * channel, 1, 1}));
    });
  }

  void aPsfWithoutAVoxelSizeSuitsOnlyItsOwn() {
    StackInfo zoomed = stackWith({460});
    zoomed.voxelSize = {0.05, 0.05, 0.3};
    QCOMPARE(withMicroscope({}, threeColours(), zoomed).psfs.size(), 1);
    const auto psf =
        writeVolume(folder_ / "bare.tif", gaussianVolume({9, 9, 7}, {4, 4, 3}, {1, 1, 1}), {});
    const Microscope bare = microscopeOf("Bare", {.psfs = {psf}}, stackWith({460}));
    QCOMPARE(withMicroscope({}, bare, stackWith({460})).psfs.size(), 1);
    VERIFY_CONTAINS(errorOf([&] { withMicroscope({}, bare, zoomed); }), "states no voxel size");
  }

  void stepsKeepTheirOrder() {
    const Recipe recipe{.after = {step::Deskew{30}, step::Crop{Box{{2, 0, 0}, {4, 8, 8}}}}};
    const StackInfo stack = stackWith({520});
    QVERIFY(withMicroscope(recipe, microscopeOf("Sheet", recipe, stack), stack).after ==
            recipe.after);
  }

  void pixelsAloneDoNotMatchAMicroscopeThatStatesMore() {
    const StackInfo bare{.extent = {8, 8, 8}, .channels = 3, .voxelSize = {0.1, 0.1, 0.3}};
    QVERIFY(matchingMicroscope({threeColours()}, bare) == nullptr);
    QVERIFY(matchingMicroscope({microscopeOf("Bare", {}, bare)}, bare) != nullptr);
  }

  void channelsAreFoundInAnyOrderAndNumber() {
    const Recipe recipe = withMicroscope({.iterations = 4}, threeColours(), stackWith({617, 509}));
    QVERIFY(recipe.psfs == (std::vector{psfs_[2], psfs_[1]}));
    QVERIFY(recipe.backgrounds == (ChannelValues{120, 110}));
    QVERIFY(chromaticIn(recipe)->offsets == (std::vector<ChannelOffset>{{{0.2}}, {{0.1}}}));
    QCOMPARE(recipe.iterations, 4);
    QVERIFY(recipe.psfModel == PsfModelSettings());
    VERIFY_CONTAINS(
        errorOf([&] { withMicroscope({}, threeColours(), stackWith({460, 520, 680})); }),
        "Channel 3 is none");
  }

  void namesTellChannelsUnlessTheyAreNumbers() {
    const auto named = [](const char* one, const char* other) {
      return StackInfo{.extent = {8, 8, 8}, .channels = 2, .channelInfo = {{one}, {other}}};
    };
    const Recipe typed = withFlags({}, {{"emission", "DAPI"}, {"emission", "mcherry"}});
    QVERIFY(withMicroscope({}, microscopeOf("A", typed, named("DAPI", "RFP")), named("rfp", "dapi"))
                .psfModel.emission == (ChannelValues{610, 461}));
    QVERIFY(withMicroscope({}, microscopeOf("A", typed, named("DAPI", "RFP")), named("Cy5", "dapi"))
                .psfModel.emission == (ChannelValues{{}, 461}));
    QVERIFY(withMicroscope({}, microscopeOf("A", typed, named("Ch1", "Ch2")), named("Ch2", "Ch1"))
                .psfModel.emission == (ChannelValues{461, 610}));
  }

  void theFileGoesFirstUnlessItWasCorrected() {
    StackInfo stack = stackWith({520});
    const Microscope microscope = microscopeOf("A", {.voxelSize = {0.108, 0.108}}, stack);
    stack.voxelSize.z = 0.5;
    QVERIFY(withMicroscope({}, microscope, stack).voxelSize == (VoxelSize{0.108, 0.108}));
    stack.voxelSize = {0.2, 0.2, 0.5};
    QVERIFY(withMicroscope({}, microscope, stack).voxelSize == VoxelSize());
    QVERIFY(notesOnMicroscope(microscope, {}, stack).empty());

    const StackInfo bare{.extent = {8, 8, 8}};
    const Recipe filled = withMicroscope({}, microscope, bare);
    QVERIFY(filled.voxelSize == (VoxelSize{0.108, 0.108, 0.3}));
    QVERIFY(filled.psfModel.numericalAperture == ChannelValues{1.4});
    QVERIFY(filled.psfModel.emission == ChannelValues{520});
    QCOMPARE(notesOnMicroscope(microscope, filled, bare).size(), 1);
  }

  void onlyALikeMicroscopeIsOffered() {
    const std::vector all{microscopeOf("Air", {}, stackWith({520}, 0.8)), threeColours()};
    QCOMPARE(matchingMicroscope(all, stackWith({520})), &all[1]);
    QCOMPARE(matchingMicroscope(all, stackWith({460}, 0.8)), all.data());
    QCOMPARE(matchingMicroscope(all, stackWith({520}, 1.2)), nullptr);
    QCOMPARE(matchingMicroscope(all, {.extent = {8, 8, 8}, .channels = 3}), nullptr);
    VERIFY_CONTAINS(errorOf([&] { withMicroscope({}, all[1], stackWith({520}, 1.2)); }), "NA 1.2");
  }

  void itOutlivesItsPsfFilesAndTravelsAsOneFile() {
    const Volume second = readChannel(psfs_[1]);
    saveMicroscope(threeColours(), IfExists::Refuse);
    std::ranges::for_each(psfs_, [](const auto& psf) { remove(psf); });
    const Microscope saved = loadMicroscope("AXIO");
    exportMicroscope(saved, folder_ / "shared.json", IfExists::Refuse);
    QVERIFY(readBytes(folder_ / "shared.json")
                .find(pathToText(settingsFolder().parent_path().filename())) == std::string::npos);
    remove_all(settingsFolder());
    QCOMPARE(run("microscope import shared.json").status, 0);
    QVERIFY(loadMicroscope("Axio") == saved);
    QCOMPARE(relativeError(readChannel(saved.settings.psfs[1]), second), 0);
  }

  void badNamesAndFilesLoseNothing() {
    saveMicroscope(threeColours(), IfExists::Refuse);
    VERIFY_CONTAINS(run("microscope save axio --na 1.2").messages, "exists");
    for (const char* name : {"../up", "63x/1.4", ".hidden", "a.json"}) {
      QCOMPARE(run(fmt::format("microscope save {} --na 1.2", name)).status, 2);
    }
    VERIFY_CONTAINS(run("microscope show other").messages, "\"Axio\"");
    writeBytes(settingsFolder() / "microscopes/cut.json", R"({"limpid-microscope": 1, "name")");
    const SavedMicroscopes saved = savedMicroscopes();
    QCOMPARE(saved.all.size(), 1);
    VERIFY_CONTAINS(saved.problems.at(0).text, "cut.json");
    saveRecipe({}, folder_ / "recipe.json");
    VERIFY_CONTAINS(run("microscope import recipe.json").messages, "not a microscope's file");
  }

  void aBatchFitsItToEachStack() {
    saveMicroscope(threeColours(), IfExists::Refuse);
    create_directory(folder_ / "raw");
    const auto write = [&](const char* name, const StackInfo& info) {
      MemoryStack stack(info);
      for (std::int64_t channel = 0; channel < info.channels; ++channel) {
        stack.write({0, channel}, {}, randomVolume(info.extent, 1, 200, 300));
      }
      writeStack(folder_ / "raw" / name, stack);
    };
    write("a.ome.tif", stackWith({610, 460}));
    write("b.ome.tif", stackWith({520}));
    write("c.ome.tif", stackWith({520}, 0.8));
    VERIFY_CONTAINS(run("batch raw --microscope Axio --iterations 2 --gain 2 -o out").messages,
                    "2 done, 1 failed");
    QVERIFY(loadRecipe(folder_ / "out/a.ome.tif").backgrounds == (ChannelValues{120, 100}));
    const Recipe single = loadRecipe(folder_ / "out/b.ome.tif");
    QCOMPARE(single.psfs.at(0).filename(), "psf1.tif");
    QVERIFY(single.gains == ChannelValues{2});
    VERIFY_CONTAINS(run("deconvolve raw/b.ome.tif --iterations 1 -o one.tif").messages,
                    "--microscope \"Axio\"");
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::MicroscopeTest)
#include "microscope_test.moc"
