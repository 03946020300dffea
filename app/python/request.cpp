#include "app/python/request.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/engine/devices.h"
#include "core/io/units.h"
#include "core/recipe/microscope/microscope_store.h"
#include "core/recipe/options/parameters.h"

namespace limpid::python {
namespace {

using namespace parameters;

constexpr Parameter kOverwrite{"overwrite", "Replace the file if it exists."};

struct RunFlag {
  Parameter parameter;
  std::string form;  ///< Empty for a switch.
  std::vector<std::string_view> commands;
  void (*apply)(const GivenFlag&, Request&);
};

int wholeNumberOf(const Number& number, const GivenFlag& flag) {
  number.check(parseWholeNumber(flag));
  return parseWholeNumber(flag);
}

bool isOn(const GivenFlag& flag) {
  return flag.text == "true";
}

const std::vector<RunFlag>& runFlags() {
  const std::vector<std::string_view> jobs{"deconvolve", "denoise", "deskew", "transform",
                                           "register"};
  const std::vector<std::string_view> computing{"deconvolve", "denoise",  "deskew",
                                                "transform",  "register", "psf fit"};
  using Given = const GivenFlag&;
  static const std::vector<RunFlag> kFlags{
      {kRecipe,
       "FILE",
       {"deconvolve", "denoise", "psf generate", "psf fit"},
       [](Given flag, Request& to) { to.given.file = flag.text; }},
      {kMicroscope,
       "NAME|FILE",
       {"deconvolve"},
       [](Given flag, Request& to) { to.given.microscope = loadMicroscope(flag.text); }},
      {kAuto,
       "",
       {"deconvolve"},
       [](Given flag, Request& to) { to.given.choosesAfresh = isOn(flag); }},
      {kSeed,
       "N",
       {"deconvolve"},
       [](Given flag, Request& to) { to.seed = wholeNumberOf(kSeed, flag); }},
      {kReport,
       "FILE",
       {"deconvolve"},
       [](Given flag, Request& to) { to.report = textToPath(flag.text); }},
      {kOverwrite,
       "",
       {"deconvolve", "save"},
       [](Given flag, Request& to) {
         to.ifExists = isOn(flag) ? IfExists::Replace : IfExists::Refuse;
       }},
      {kCompress, "", {"save"}, [](Given flag, Request& to) { to.writing.compress = isOn(flag); }},
      {kUInt16, "", {"save"}, [](Given flag, Request& to) { to.writing.uint16 = isOn(flag); }},
      {kShowsBeads, "", {"psf fit"}, [](Given flag, Request& to) { to.showsBeads = isOn(flag); }},
      {kDevices, "NAME", computing,
       [](Given flag, Request& to) {
         checkDeviceNames(to.placement.device = toLowerCase(flag.text));
       }},
      {kThreads, "N", computing,
       [](Given flag, Request& to) { to.threads = wholeNumberOf(kThreads, flag); }},
      {kMemory, "SIZE", jobs,
       [](Given flag, Request& to) { to.placement.memoryLimit = parseBytes(flag); }}};
  return kFlags;
}

}  // namespace

std::vector<OfferedFlag> flagsInPython(std::string_view command) {
  std::vector<OfferedFlag> flags;
  if (command == "save") {
    flags.push_back(
        {optionsWithKeys({kVoxelSize.name}).front().flags.front(), std::string(kVoxelSize.name)});
  } else {
    flags = flagsOfCommand(command);
  }
  for (const RunFlag& run : runFlags()) {
    if (std::ranges::count(run.commands, command) > 0) {
      const std::string name(run.parameter.name);
      flags.push_back({{name, std::string(run.parameter.help), run.form,
                        run.form.empty() ? Flag::Kind::Switch : Flag::Kind::Single},
                       name});
    }
  }
  return flags;
}

Request::Request(std::string name, const GivenFlags& flags, std::optional<std::string> json)
    : command(std::move(name)), given{.json = std::move(json), .flags = flagsImpliedBy(command)} {
  for (const GivenFlag& flag : flags) {
    const auto run = std::ranges::find(runFlags(), flag.name,
                                       [](const RunFlag& each) { return each.parameter.name; });
    run == runFlags().end() ? given.flags.push_back(flag) : run->apply(flag, *this);
  }
  refuseIdlePsf(given.flags, given.recipe());
}

Recipe Request::recipeFor(const StackInfo& stack) const {
  return command == "deconvolve" || command == "denoise" ? given.recipeFor(stack)
                                                         : given.recipeOfSteps();
}

}  // namespace limpid::python
