// Settings for single channels, as recipes and flags spell them.

#include <QTest>
#include <random>

#include "core/recipe/advice/settings_text.h"
#include "core/recipe/channels.h"
#include "core/recipe/command_line.h"
#include "core/recipe/options/table.h"
#include "core/recipe/recipe_json.h"
#include "core/recipe/resolve.h"
#include "tests/support/files.h"

namespace limpid::test {

class ChannelTextTest : public QObject {
  Q_OBJECT

  const StackInfo stack_{.channels = 3};

  static Recipe withChannels(const std::string& json) {
    return recipeFromJson(R"({"limpid": 2, "iterations": 30, "channels": )" + json + '}');
  }

 private slots:
  void flagsAndKeysMeanTheSame() {
    const Recipe typed = withFlags({}, {{"iterations", "30"},
                                        {"for-channel", "2"},
                                        {"iterations", "60"},
                                        {"tv", "0.003"},
                                        {"for-channel", "3"},
                                        {"method", "none"}});
    const Recipe saved = withChannels(R"({
        "2": {"iterations": 60, "regularisers": [{"type": "tv", "weight": 0.003}]},
        "3": {"method": "none"}})");
    QVERIFY(typed == saved);
    const std::vector<ChannelSettings> channels = resolve(saved, stack_);
    QVERIFY(channels[0] == ChannelSettings{.iterations = 30});
    QVERIFY((channels[1] ==
             ChannelSettings{.iterations = 60, .solver = {.regularisers = {{1, 0.003}}}}));
    QVERIFY(channels[2].isLeftAlone());
  }

  void onlyDeconvolutionIsCalledPreconditioned() {
    const SolverSettings solver{Acceleration::Preconditioned};
    QCOMPARE(describeSettings(MethodKind::Deconvolve, 9, solver), "9 preconditioned iterations");
    QCOMPARE(describeSettings(MethodKind::Denoise, 9, solver), "9 iterations");
  }

  void anyMixSurvivesARecipeAndItsFlags() {
    const GivenFlags choices{{"iterations", "7"},
                             {"tv", "0"},
                             {"hessian", "0.01"},
                             {"acceleration", "none"},
                             {"method", "denoise"},
                             {"boundary", "periodic"},
                             {"background", "12.5"},
                             {"noise-floor", "auto"},
                             {"gain", "2"},
                             {"step", "0.2"},
                             {"skip-hot-pixels", "false"}};
    std::mt19937 random(5);
    for (int round = 0; round < 100; ++round) {
      GivenFlags flags{{"tv", "0.002"}, {"noise-floor", "9"}};
      for (const char* number : {"3", "1"}) {
        flags.push_back({"for-channel", number});
        std::ranges::sample(choices, std::back_inserter(flags), 1 + random() % 4, random);
      }
      const Recipe recipe = withFlags({}, flags);
      QVERIFY(recipeFromJson(recipeToJson(recipe)) == recipe);
      GivenFlags written;
      for (const RecipeOption& option : recipeOptions()) {
        if (!isDefault(option, recipe)) {
          std::ranges::copy(option.toFlags(recipe), std::back_inserter(written));
        }
      }
      QVERIFY(resolve(withFlags({}, written), stack_) == resolve(recipe, stack_));
    }
  }

  void aFlagOverridesARecipesChannelsButForThoseLeftAlone() {
    const Recipe recipe =
        withFlags(withChannels(R"({"2": {"iterations": 60}, "3": {"method": "none"}})"),
                  {{"iterations", "5"}, {"method", "denoise"}});
    const std::vector<ChannelSettings> channels = resolve(recipe, stack_);
    QCOMPARE(channels[0].iterations, 5);
    QCOMPARE(channels[1].iterations, 5);
    QVERIFY(channels[1].method == MethodKind::Denoise && channels[2].isLeftAlone());
  }

  void aBackProjectorBringsItsUsualIterations() {
    const Recipe recipe = withFlags({}, {{"for-channel", "2"}, {"back-projector", "butterworth"}});
    QCOMPARE(resolve(recipe, stack_, 0).iterations, 20);
    QCOMPARE(resolve(recipe, stack_, 1).iterations, 3);
  }

  void linkingSharesTheChosenChannelsSettingsButNotItsLevels() {
    Recipe recipe =
        withChannels(R"({"2": {"iterations": 60, "background": 5}, "3": {"method": "none"}})");
    QVERIFY(!areChannelsLinked(recipe));
    linkChannels(recipe, stack_, 1);
    QVERIFY(areChannelsLinked(recipe));
    const std::vector<ChannelSettings> channels = resolve(recipe, stack_);
    QVERIFY(channels[0] == ChannelSettings{.iterations = 60});
    QVERIFY(channels[1].camera.background == 5.0 && channels[2].isLeftAlone());
  }

  void mistakesAreNamed() {
    for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
             {R"([{"iterations": 3}])", "an object such as"},
             {R"({"0": {}})", "from 1"},
             {R"({"GFP": {}})", "from 1"},
             {R"({"2": {"iterations": 0}})", "Channel 2: "},
             {R"({"2": {"background": [1, 2]}})", "one background"},
             {R"({"2": {"psf": "a.tif"}})", "\"psf\" cannot be set for one channel"}}) {
      VERIFY_CONTAINS(errorOf([&] { withChannels(json); }), cause);
    }
    for (const auto& [flags, cause] : std::vector<std::pair<GivenFlags, std::string>>{
             {{{"iterations", "3"}, {"for-channel", "2"}}, "Put its flags after it"},
             {{{"for-channel", "0"}, {"iterations", "3"}}, "for-channel"},
             {{{"for-channel", "2"}, {"psf", "a.tif"}}, "--psf does not go with"},
             {{{"for-channel", "2"}, {"iterations", "3"}, {"iterations", "4"}}, "given twice"}}) {
      VERIFY_CONTAINS(errorOf([&] { withFlags({}, flags); }), cause);
    }
  }
};

}  // namespace limpid::test

QTEST_GUILESS_MAIN(limpid::test::ChannelTextTest)
#include "channel_text_test.moc"
