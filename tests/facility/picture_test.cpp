#include <QTest>
#include <cmath>
#include <random>

#include "core/base/mapped.h"
#include "core/io/stack_file.h"
#include "core/picture/channel_colours.h"
#include "core/picture/figure_files.h"
#include "core/picture/profile.h"
#include "core/picture/projection.h"
#include "tests/support/bead_slide.h"
#include "tests/support/files.h"
#include "tests/support/programs.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

constexpr Index3 kExtent{20, 10, 5};

double ramp(Index3 at) {
  return static_cast<double>(at.x + 20 * at.y + 11 * at.z);
}

FigureSide greySide(Volume volume) {
  return {std::make_shared<MemoryStack>(std::move(volume)), {{0, {{0, 255}}}}};
}

int longestWhiteRun(const RgbImage& image) {
  int longest = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0, run = 0; x < image.width; ++x) {
      run = image.at(x, y)[0] == 255 ? run + 1 : 0;
      longest = std::max(longest, run);
    }
  }
  return longest;
}

std::optional<HalfMaximum> halfMaximumOf(const Profile& profile, std::optional<double> near = {}) {
  return halfMaximaOf(std::array{profile}, near).front();
}

Profile gaussiansOn(double floor,
                    std::initializer_list<std::pair<double, double>> centresAndHeights) {
  return {.values = tabulated(80, [&](std::int64_t x) {
            double value = floor;
            for (const auto& [centre, height] : centresAndHeights) {
              value += height * std::exp(-std::pow(x - centre, 2) / 18);
            }
            return std::optional(value);
          })};
}

VoxelValues valuesOf(const Volume& volume) {
  return [&volume](Index3 at) {
    return wholeBox(volume.extent()).contains(at) ? std::optional(volume.valueAt(at))
                                                  : std::nullopt;
  };
}

}  // namespace

class PictureTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;

  Outcome run(const std::string& line) const { return runIn(folder_ / "", "limpid " + line); }

 private slots:
  void orthogonalViewsLieAsInFijiAndToScale() {
    const FigureSide side = greySide(makeVolume(kExtent, ramp));
    // Voxels are twice as deep as wide, so 20 and 10 columns of 4 pixels lie beside a gap of 2.
    const RgbImage image = drawFigure({&side, 1}, {.view = FigureView::Orthogonal,
                                                   .at = {7, 3, 2},
                                                   .voxelSize = {0.1, 0.1, 0.2},
                                                   .width = 122,
                                                   .scaleBar = 0});
    QCOMPARE(image.height, 40 + 2 + 40);
    forEachIndex(kExtent, [&](Index3 at) {
      QCOMPARE(image.at(4 * at.x, 4 * at.y + 3)[0], ramp({at.x, at.y, 2}));
      QCOMPARE(image.at(4 * at.x + 3, 42 + 8 * at.z)[1], ramp({at.x, 3, at.z}));
      QCOMPARE(image.at(82 + 8 * at.z + 7, 4 * at.y)[2], ramp({7, at.y, at.z}));
    });
  }

  void aSmallPictureAveragesItsVoxels() {
    const FigureSide side =
        greySide(makeVolume({640, 64, 1}, [](Index3 at) { return at.x % 10 == 3 ? 200 : 0; }));
    const RgbImage image = drawFigure({&side, 1}, {.width = 64});
    QVERIFY(std::ranges::all_of(image.pixels, [](Rgb pixel) { return pixel[0] == 20; }));
  }

  void theScaleBarHasItsLength() {
    const FigureSide side = greySide(makeVolume({100, 80, 40}, [](Index3) { return 0; }));
    FigureSettings settings{.voxelSize = {0.1, 0.1, 0.5}, .width = 1000, .scaleBar = 2.5};
    QCOMPARE(longestWhiteRun(drawFigure({&side, 1}, settings)), 250);
    settings.view = FigureView::Yz;
    QCOMPARE(longestWhiteRun(drawFigure({&side, 1}, settings)), 125);
    settings.scaleBar = 30;
    VERIFY_CONTAINS(errorOf([&] { drawFigure({&side, 1}, settings); }), "does not fit");
    settings = {};
    QCOMPARE(longestWhiteRun(drawFigure({&side, 1}, settings)), 0);
    VERIFY_CONTAINS(notesOnFigure(settings).at(0).text, "no scale bar");
  }

  void projectionsHoldTheBrightestMeasuredVoxels() {
    Volume volume = randomVolume({9, 7, 6}, 4, -5, 5);
    volume[{3, 3, 3}] = NAN;
    const Box box{{1, 2, 1}, {6, 4, 4}};
    const Projections found = projectionsOf(MemoryStack(toFloat(volume)), {}, box);
    for (const int normal : kAxes) {
      forEachIndex(found[normal].extent(), [&](Index3 pixel) {
        float brightest = -INFINITY;
        for (Index3 at = pixel; at[normal] < box.extent[normal]; ++at[normal]) {
          brightest = std::fmax(brightest, volume[box.origin + at]);
        }
        QCOMPARE(found[normal][pixel], brightest);
      });
    }
  }

  void fwhmIsAGaussiansInAnyDirection() {
    const Vector3 voxel{0.05, 0.05, 0.1};
    Volume spot = gaussianVolume({61, 61, 31}, {30.3, 30, 15}, {5, 5, 2.5});
    std::ranges::for_each(spot.voxels(), [](float& value) { value = 100 + 900 * value; });
    for (const ProfileLine& line : {ProfileLine{{0, 30, 15}, {60, 30, 15}},
                                    {{0, 0, 15}, {60, 60, 15}, 2, 5},
                                    {{30, 30, 0}, {30, 30, 30}, 1, 3},
                                    {{0, 30, 0}, {60, 30, 30}, 1, 4}}) {
      const double fwhm =
          halfMaximumOf(sampleProfile(line, voxel, valuesOf(spot))).value_or(HalfMaximum()).fwhm();
      QCOMPARE_LT(std::abs(fwhm / (2.3548 * 0.25) - 1), 0.02);
    }
  }

  void aWidthAveragesAcrossTheLine() {
    const Volume squares = makeVolume({9, 9, 1}, [](Index3 at) { return at.y * at.y; });
    QCOMPARE(sampleProfile({{0, 4, 0}, {8, 4, 0}, 2, 3}, {1, 1, 1}, valuesOf(squares)).values.at(5),
             (9 + 16 + 25) / 3.0);
    QVERIFY(
        !sampleProfile({{0, 0, 0}, {8, 0, 0}, 2, 3}, {1, 1, 1}, valuesOf(squares)).values.at(5));
  }

  void theCursorChoosesThePeak() {
    const Profile profile{"raw", 0.5, {0, 0, 10, 0, 0, 3, 2.5, 4, 4, 0, 0, 9}};
    QCOMPARE(halfMaximumOf(profile).value_or(HalfMaximum()).fwhm(), 0.5);
    QCOMPARE(halfMaximumOf(profile, 2.5).value_or(HalfMaximum()).to, 4.25);
    QVERIFY(!halfMaximumOf(profile, 5.5));
    QVERIFY(!halfMaximumOf({"flat", 1, {2, 2, 2}}));
  }

  void rawAndResultAreMeasuredOnOneObject() {
    const std::array profiles{gaussiansOn(100, {{20, 90}, {60, 80}}),
                              gaussiansOn(0, {{21, 200}, {59, 300}})};
    QCOMPARE(halfMaximaOf(profiles).front().value_or(HalfMaximum()).peak, 60);
    QCOMPARE(halfMaximaOf(profiles, 18).front().value_or(HalfMaximum()).peak, 20);
  }

  void fillIsNotTheBackgroundOfAPeak() {
    for (const double floor : {0, 100}) {
      Profile profile = gaussiansOn(floor, {{40, 150}});
      std::fill_n(profile.values.begin(), 9, 0.0);
      profile.values[9] = floor / 3;
      profile.values.back() = 0;
      QCOMPARE_LT(std::abs(halfMaximumOf(profile).value_or(HalfMaximum()).fwhm() - 3 * 2.355),
                  0.05);
    }
  }

  void aFlatObjectOnZeroIsMeasuredWhole() {
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
      const Profile bar{.values = tabulated(80, [&](std::int64_t x) {
                          return std::optional<double>(
                              x >= 25 && x < 55 ? std::poisson_distribution(400)(random) : 0);
                        })};
      QCOMPARE_LT(std::abs(halfMaximumOf(bar).value_or(HalfMaximum()).fwhm() - 30), 0.5);
    }
  }

  void aPictureReplacesOnlyAPicture() {
    const ScratchFolder folder;
    const std::string data = readBytes(writeVolume(folder / "b.tif", makeVolume(kExtent, ramp)));
    writeVolume(folder / "a.tif", makeVolume(kExtent, ramp));
    VERIFY_CONTAINS(runIn(folder / "", "limpid figure a.tif -o b.tif --overwrite").messages,
                    "holds data");
    QVERIFY(readBytes(folder / "b.tif") == data);
    for (int round = 0; round < 2; ++round) {
      QCOMPARE(runIn(folder / "", "limpid figure a.tif -o c.tif --overwrite").status, 0);
    }
  }

  void coloursFollowTheEmission() {
    const StackInfo stack{.channels = 3,
                          .channelInfo = {{.emission = 670}, {.emission = 460}, {.emission = 520}}};
    QVERIFY(usualColours(stack) ==
            (std::vector{ColourMap::Magenta, ColourMap::Cyan, ColourMap::Green}));
  }

  void commandsWriteSeriesAndTables() {
    writeVolume(folder_ / "ramp.tif", makeVolume(kExtent, ramp));
    const std::string figure =
        "figure ramp.tif --through z --limits 0:255 --width 200 --scale-bar none -o ";
    QCOMPARE(run(figure + "page.tif").status, 0);
    QCOMPARE(filesUnder(folder_ / ""),
             "page-z001.tif page-z002.tif page-z003.tif page-z004.tif page-z005.tif ramp.tif");
    QCOMPARE(readChannel(folder_ / "page-z004.tif", 1).valueAt({55, 25, 0}), ramp({5, 2, 3}));
    remove(folder_ / "page-z001.tif");
    VERIFY_CONTAINS(run(figure + "page.tif").messages, "exists");
    QVERIFY(!exists(folder_ / "page-z001.tif"));
    QCOMPARE(run("figure ramp.tif --overwrite -o ramp.tif").status, 1);
    for (const char* wrong : {"--at 20,0,0", "--channels 2", "--width 99999", "--limits 5:1",
                              "--project --through z"}) {
      QCOMPARE(run(fmt::format("figure ramp.tif {} -o no.png", wrong)).status, 2);
    }
    QCOMPARE(run("profile ramp.tif --from 2,1,0 --to 2,1,2").output,
             "distance_um,raw\n0,22\n0.3,33\n0.6,44\n");
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::PictureTest)
#include "picture_test.moc"
