#include <QTest>
#include <random>

#include "core/recipe/command_line.h"
#include "core/recipe/recipe_file.h"
#include "core/recipe/recipe_json.h"
#include "tests/support/files.h"

namespace limpid::test {
namespace {

Recipe randomRecipe(std::mt19937& random) {
  const auto number = [&] { return std::uniform_real_distribution(0.01, 2.0)(random); };
  const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
  Recipe recipe{.psfAsIs = below(2) == 0, .iterations = 1 + below(500)};
  recipe.psfs.resize(below(3), std::filesystem::absolute(u8"Δ \"my\" PSF.tif"));
  recipe.backgrounds.resize(below(3), number());
  if (recipe.backgrounds.size() > 1) {
    recipe.backgrounds[below(2)].reset();
  }
  recipe.solver = {static_cast<Acceleration>(below(4)), static_cast<Boundary>(below(2)),
                   std::vector(below(4), Regulariser{number(), number()})};
  recipe.noiseFloors.resize(below(3), number());
  recipe.gains.resize(below(2), number());
  recipe.camera = {below(2) == 0, below(2) == 0, below(2) == 0, below(2) == 0, below(2) == 0};
  recipe.scaleToWholePsf = below(2) == 0;
  recipe.voxelSize[below(3)] = number();
  if (below(2) == 0) {
    recipe.region = Box{{below(9), below(9), below(9)}, {1 + below(9), 2, 3}};
  }
  return recipe;
}

}  // namespace

class RecipeTest : public QObject {
  Q_OBJECT

  ScratchFolder folder_;

 private slots:
  void survivesBeingSavedAndRecorded() {
    std::mt19937 random(1);
    for (int trial = 0; trial < 100; ++trial) {
      const Recipe recipe = randomRecipe(random);
      saveRecipe(recipe, folder_ / "recipe.json");
      QVERIFY(loadRecipe(folder_ / "recipe.json") == recipe);
      QVERIFY(recipeFromJson(provenanceToJson(recipe, {"CPU", {Levels()}})) == recipe);
    }
  }

  // Released recipes must open for ever: add to this test, and never change it.
  void readsFormat1() {
    writeBytes(folder_ / "one.json", R"({
      "limpid": 1, "psf": ["green.tif", "red.tif"], "psf-as-is": true, "iterations": 35,
      "background": [100, 110.5],
      "regularisers": [{"type": "pnorm", "p": 0.8, "weight": 0.002}, {"type": "tv", "weight": 0.01}],
      "acceleration": "biggs", "boundary": "periodic", "skip-saturated": true,
      "voxel-size": [0.1, null, 0.3], "region": [[1, 5], [2, 8], [0, 3]], "run": {"version": "0.1.0"}
    })");
    const Recipe expected{
        .psfs = {folder_ / "green.tif", folder_ / "red.tif"},
        .psfAsIs = true,
        .iterations = 35,
        .backgrounds = {100, 110.5},
        .camera = {.skipSaturated = true},
        .solver = {Acceleration::Biggs, Boundary::Periodic, {{0.8, 0.002}, {1, 0.01}}},
        .voxelSize = {0.1, {}, 0.3},
        .region = Box{{1, 2, 0}, {4, 6, 3}}};
    QVERIFY(loadRecipe(folder_ / "one.json") == expected);
  }

  void format1KeepsWhatWasChosenAndNothingElse() {
    const Recipe unchosen = recipeFromJson(R"({"limpid": 1, "skip-saturated": false})");
    QVERIFY(unchosen.camera.skipSaturated);
    QCOMPARE(unchosen.iterations, 20);
    QCOMPARE(recipeFromJson(R"({"limpid": 1, "back-projector": "butterworth"})").iterations, 3);
    QVERIFY(!recipeFromJson(R"({"limpid": 2, "skip-saturated": false})").camera.skipSaturated);
  }

  void readsWhatPeopleType() {
    const Recipe recipe = recipeFromJson(
        "\xEF\xBB\xBF// From Tuesday\r\n{\"iterations\": 30.0,\r\n\"background\": 98, \"limpid\": "
        "1}\r\n");
    QVERIFY((recipe == Recipe{.iterations = 30, .backgrounds = {98}}));
  }

  void namesWhatIsWrong_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QByteArray>("cause");
    const auto row = [](const QByteArray& keys, const char* cause) {
      QTest::newRow(cause) << (R"({"limpid": 1, )" + keys + "}") << QByteArray(cause);
    };
    row(R"("iteration": 5)", R"("iteration" is not a parameter)");
    row(R"("iterations": 5, "iterations": 6)", R"("iterations" is given twice)");
    row(R"("iterations": 2.5)", "a whole number, not 2.5");
    row(R"("iterations": "20")", R"(a number, not "20")");
    row(R"("iterations": 0)", "iterations must be from 1");
    row(R"("noise-floor": -1)", "noise-floor must be from 0");
    row(R"("boundary": "mirror")", "open or periodic");
    row(R"("regularisers": [{"type": "pnorm", "p": 3, "weight": 1}])", "p must be from");
    row(R"("regularisers": [{"type": "tv", "weight": 1, "p": 2}])", R"("regularisers" must be)");
    row(R"("voxel-size": [0,1, 0,1, 0,3])", "[X, Y, Z]");
    row(R"("region": [[5, 5], [0, 1], [0, 1]])", "end after it starts");
    row("\n\"iterations\": 5,", "line 2");
    row("\"run\": " + QByteArray(100000, '['), "nested");
    QTest::newRow("newer") << QByteArray(R"({"limpid": 3})") << QByteArray("Update Limpid");
    QTest::newRow("other JSON") << QByteArray("[1]") << QByteArray("A recipe is a JSON object");
    QTest::newRow("empty") << QByteArray() << QByteArray("not JSON");
  }

  void namesWhatIsWrong() {
    QFETCH(const QByteArray, text);
    QFETCH(const QByteArray, cause);
    writeBytes(folder_ / "bad.json", text.toStdString());
    const std::string message = errorOf([&] { loadRecipe(folder_ / "bad.json"); });
    VERIFY_CONTAINS(message, "bad.json");
    VERIFY_CONTAINS(message, cause.toStdString());
  }

  void commandLineKeepsNamesAsText() {
#ifdef Q_OS_WIN
    QCOMPARE(
        commandLineFor({.psfs = {"it's a&b.tif"}}, "D:\\in\\", "a b.tif"),
        "limpid deconvolve \"D:\\in\\\\\" --psf \"it's a&b.tif\" --iterations auto -o \"a b.tif\"");
#else
    QCOMPARE(
        commandLineFor({.psfs = {"it's $HOME.tif"}}, "-in.tif", "a b.tif"),
        R"(limpid deconvolve ./-in.tif --psf 'it'\''s $HOME.tif' --iterations auto -o 'a b.tif')");
#endif
  }
};

}  // namespace limpid::test

QTEST_APPLESS_MAIN(limpid::test::RecipeTest)
#include "recipe_test.moc"
