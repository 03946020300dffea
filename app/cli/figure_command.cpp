#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/shown_stacks.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/io/units.h"
#include "core/options/parameter.h"
#include "core/picture/channel_colours.h"
#include "core/picture/figure_files.h"

namespace limpid::cli {
namespace {

constexpr parameters::Choice<FigureView, 4> kView{{"view"}, {"yz", "xz", "xy", "ortho"}};
constexpr parameters::Choice<Through, 3> kThrough{{"through"}, {"nothing", "z", "time"}};
constexpr parameters::Choice<ColourMap, 9> kColours{
    {"colours"}, {"grey", "green", "magenta", "cyan", "yellow", "red", "blue", "fire", "ocean"}};
constexpr parameters::Number kScaleBarLength{
    {"scale-bar"}, 0, kLongestScaleBar, " um", kShortestScaleBar};
constexpr parameters::Number kFigureGamma{{"gamma"}, 0.05, 5};

struct FigureArguments {
  ShownArguments shown;
  std::string output;
  std::string view = "xy";
  std::string through = "nothing";
  std::string scaleBar = "auto";
  std::optional<std::string> at;
  std::optional<std::string> region;
  std::vector<int> channels;
  std::vector<std::string> colours;
  std::vector<std::string> limits;
  std::vector<std::string> rawLimits;
  double gamma = 1;
  bool projects = false;
  int width = FigureSettings().width;
  bool overwrite = false;
  bool quiet = false;
};

FigureSettings figureSettingsOf(const FigureArguments& arguments, const ShownStack& shown) {
  FigureSettings settings{.view = kView.parse(arguments.view),
                          .projects = arguments.projects,
                          .time = arguments.shown.time - 1,
                          .voxelSize = shown.voxelSize,
                          .width = arguments.width};
  if (arguments.region) {
    settings.region = parseBox({"region", *arguments.region});
  }
  const auto [origin, extent] = settings.region.value_or(wholeBox(shown.source->info().extent));
  settings.at = arguments.at ? parseVoxel({"at", *arguments.at})
                             : origin + Index3{extent.x / 2, extent.y / 2, extent.z / 2};
  if (const std::string bar = toLowerCase(arguments.scaleBar); bar != "auto") {
    settings.scaleBar = bar == "none" ? 0 : parseNumber({"scale-bar", bar});
    kScaleBarLength.check(*settings.scaleBar);
  }
  return settings;
}

Limits parseLimits(const GivenFlag& flag) {
  const FlagValue value{flag, "LOW:HIGH, such as 100:4000"};
  const std::vector<std::string_view> parts = value.split(flag.text, ':', 2);
  const Limits limits{value.number(parts[0]), value.number(parts[1])};
  value.expect(limits.low < limits.high);
  return limits;
}

/// Null if none is given.
const std::string* ofShownChannel(const std::vector<std::string>& given, std::size_t index,
                                  std::size_t count, std::string_view flag) {
  if (given.size() > 1 && given.size() != count) {
    throw UsageError(fmt::format("--{} has {} values, and the figure shows {}.", flag, given.size(),
                                 counted(static_cast<std::int64_t>(count), "channel")));
  }
  return given.empty() ? nullptr : &given[std::min(index, given.size() - 1)];
}

/// All pictures of a series have the same limits, which suit the brightest of those through Z.
Limits limitsOfSeries(const Source& source, std::int64_t channel, FigureSettings settings,
                      Through through, const std::stop_token& stop) {
  Limits limits = limitsForFigure(source, channel, settings, stop);
  if (through == Through::Z) {
    settings.projects = true;
    limits.high = std::max(limits.high, limitsForFigure(source, channel, settings, stop).high);
  }
  return limits;
}

FigureSide figureSideOf(const ShownStack& shown, const FigureArguments& arguments,
                        const FigureSettings& settings, bool isBesideResult,
                        const Observer& observer) {
  const StackInfo& stack = shown.source->info();
  const std::vector<std::int64_t> channels =
      arguments.channels.empty()
          ? usualChannels(stack)
          : mapped(arguments.channels, [](int number) { return std::int64_t{number} - 1; });
  const std::vector<ColourMap> usual = usualColours(stack);
  const bool hasOwnLimits = isBesideResult || (shown.name == "raw" && !arguments.rawLimits.empty());
  const char* flag = hasOwnLimits ? "raw-limits" : "limits";
  FigureSide side{shown.source};
  for (const std::int64_t channel : channels) {
    requireChannel(stack, channel);
    const std::string* colour =
        ofShownChannel(arguments.colours, side.channels.size(), channels.size(), "colours");
    const std::string* typed = ofShownChannel(hasOwnLimits ? arguments.rawLimits : arguments.limits,
                                              side.channels.size(), channels.size(), flag);
    const Limits limits = typed != nullptr
                              ? parseLimits({flag, *typed})
                              : limitsOfSeries(*shown.source, channel, settings,
                                               kThrough.parse(arguments.through), observer.stop);
    side.channels.push_back(
        {channel,
         {limits, arguments.gamma, colour != nullptr ? kColours.parse(*colour) : usual[channel]}});
    observer.note({.text = fmt::format("Channel {} of the {} is shown from {:.6g} to {:.6g}.",
                                       channel + 1, shown.name == "raw" ? "raw stack" : "result",
                                       limits.low, limits.high)});
  }
  return side;
}

void makeFigure(const FigureArguments& arguments, const std::stop_token& stop) {
  Console console(arguments.quiet);
  const Observer observer = console.observer(stop);
  FigureFiles files{textToPath(arguments.output), kThrough.parse(arguments.through),
                    arguments.overwrite ? IfExists::Replace : IfExists::Refuse};
  requirePictureName(files.path);
  kFigureGamma.check(arguments.gamma);
  const std::vector<ShownStack> shown = openShown(arguments.shown, files.inputs, observer);
  const FigureSettings settings = figureSettingsOf(arguments, shown.back());
  std::ranges::for_each(notesOnFigure(settings), observer.note);
  const auto sides = mapped(shown, [&](const ShownStack& each) {
    return figureSideOf(each, arguments, settings, &each != &shown.back(), observer);
  });
  const std::vector<std::filesystem::path> names = saveFigures(sides, settings, files, observer);
  console.finish(pathToText(names.front()) +
                 (names.size() > 1 ? " to " + pathToText(names.back().filename()) : ""));
}

}  // namespace

void addFigureCommand(CLI::App& app, std::stop_token stop) {
  const auto arguments = std::make_shared<FigureArguments>();
  CLI::App& command = *app.add_subcommand("figure", "Make a picture of a stack, with a scale bar.");
  addShownOptions(command, arguments->shown);
  const auto add = [&](const char* name, auto& value, const char* form, const std::string& help) {
    return command.add_option(name, value, help)->type_name(form);
  };
  const auto addList = [&](const char* name, auto& values, const char* form,
                           const std::string& help) {
    add(name, values, form, help)->delimiter(',')->allow_extra_args(false);
  };
  add("-o,--output", arguments->output, "FILE", "The picture: .png or .tif.")->required();
  add("--view", arguments->view, "xy|xz|yz|ortho", "One slice, or all three. Default: xy.");
  command.add_flag("--project", arguments->projects, "Maximum projections in place of slices.");
  add("--at", arguments->at, "X,Y,Z",
      "The voxel that the slices pass through, from 0. Default: the middle.");
  add("--region", arguments->region, "X0:X1,Y0:Y1,Z0:Z1", "Only this part.");
  addList("--channels", arguments->channels, "N,...",
          "From 1. Default: the fluorescent ones, or the first of more than four.");
  addList("--colours", arguments->colours, "NAME,...",
          fmt::format("For each of them: {}.", fmt::join(kColours.options, ", ")));
  addList("--limits", arguments->limits, "LOW:HIGH,...",
          "The values shown as darkest and brightest, for each. Default: fitted to the picture.");
  addList("--raw-limits", arguments->rawLimits, "LOW:HIGH,...",
          "The same for the raw stack beside a result.");
  add("--gamma", arguments->gamma, "NUMBER", "Below 1 brings out faint detail. Default: 1.");
  add("--width", arguments->width, "PIXELS", "Of the whole picture. Default: 1200.");
  add("--scale-bar", arguments->scaleBar, "UM|auto|none", "Its length. Default: auto.");
  add("--through", arguments->through, "z|time",
      "A numbered picture for each plane or time point.");
  command.add_flag("--overwrite", arguments->overwrite, "Replace pictures that exist.");
  command.add_flag("-q,--quiet", arguments->quiet, "Show only warnings and errors.");
  command.footer(
      "Examples:\n"
      "  limpid figure sharp.tif --show both --view ortho -o figure.png\n"
      "  limpid figure sharp.tif --project --through time --channels 1,3 -o film.png");
  command.callback([=] { makeFigure(*arguments, stop); });
}

}  // namespace limpid::cli
