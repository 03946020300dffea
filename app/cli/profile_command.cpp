#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/shown_stacks.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/io/output_names.h"
#include "core/io/pending_file.h"
#include "core/options/parameter.h"
#include "core/picture/planes.h"
#include "core/picture/profile.h"

namespace limpid::cli {
namespace {

struct ProfileArguments {
  ShownArguments shown;
  std::string from;
  std::string to;
  int width = 1;
  int channel = 1;
  std::optional<double> peak;
  std::optional<std::string> output;
  bool overwrite = false;
};

/// It is widened in the XY plane if it lies there, and otherwise in XZ or YZ.
ProfileLine profileLineOf(const ProfileArguments& arguments, const StackInfo& stack) {
  ProfileLine line{parseVoxel({"from", arguments.from}), parseVoxel({"to", arguments.to}), 2,
                   arguments.width};
  const Box whole = wholeBox(stack.extent);
  if (!whole.contains(line.from) || !whole.contains(line.to) || line.from == line.to) {
    throw UsageError(fmt::format(
        "--from and --to must be two voxels of the stack, which is {} (X,Y,Z).", formatBox(whole)));
  }
  line.normal = line.from.z == line.to.z ? 2 : line.from.y == line.to.y ? 1 : 0;
  if (line.width > 1 && line.from[line.normal] != line.to[line.normal]) {
    throw UsageError("A line with a width must lie in an XY, XZ or YZ slice.");
  }
  requireChannel(stack, std::int64_t{arguments.channel} - 1);
  return line;
}

Profile readProfile(const ShownStack& shown, Frame frame, const ProfileLine& line,
                    Vector3 voxelSize, const std::stop_token& stop) {
  Box box;
  for (const int axis : kAxes) {
    const std::int64_t margin = axis == line.normal ? 0 : line.width / 2 + 1;
    box.origin[axis] = std::min(line.from[axis], line.to[axis]) - margin;
    box.extent[axis] = std::abs(line.to[axis] - line.from[axis]) + 1 + 2 * margin;
  }
  box = intersection(box, wholeBox(shown.source->info().extent));
  const Volume voxels = readVolume(*shown.source, frame, box, stop);
  Profile profile = sampleProfile(line, voxelSize, [&](Index3 at) {
    return box.contains(at) ? std::optional(voxels.valueAt(at - box.origin)) : std::nullopt;
  });
  profile.name = shown.name + suffixForFrame(shown.source->info(), frame);
  return profile;
}

void measureProfile(const ProfileArguments& arguments, const std::stop_token& stop) {
  Console console(false);
  std::vector<std::filesystem::path> inputs;
  const std::vector<ShownStack> shown = openShown(arguments.shown, inputs, console.observer(stop));
  const StackInfo& stack = shown.back().source->info();
  const ProfileLine line = profileLineOf(arguments, stack);
  const bool calibrated = isCalibratedAlong(line, shown.back().voxelSize);
  const char* unit = calibrated ? "um" : "px";
  auto profiles = mapped(shown, [&](const ShownStack& each) {
    return readProfile(each, {arguments.shown.time - 1, arguments.channel - 1}, line,
                       drawnVoxelSize(calibrated ? shown.back().voxelSize : VoxelSize()), stop);
  });
  // A result's padding is zero, and only the raw stack knows where it lies.
  for (std::size_t step = 0; step < profiles.front().values.size(); ++step) {
    if (!profiles.front().values[step]) {
      profiles.back().values[step].reset();
    }
  }
  const std::string csv = profilesToCsv(profiles, unit);
  if (arguments.output) {
    refuseInputAsOutput(textToPath(*arguments.output), inputs);
    PendingFile(textToPath(*arguments.output),
                arguments.overwrite ? IfExists::Replace : IfExists::Refuse)
        .commit(std::as_bytes(std::span(csv)));
  } else {
    std::cout << csv;
  }
  const auto peaks = halfMaximaOf(profiles, arguments.peak);
  for (std::size_t index = 0; index < peaks.size(); ++index) {
    const std::optional<HalfMaximum>& peak = peaks[index];
    console.note(
        {.text = fmt::format("FWHM, {}: {}.", profiles[index].name,
                             peak ? fmt::format("{0:.4g} {1}, of the peak at {2:.4g} {1}",
                                                peak->fwhm(), unit, peak->peak)
                                  : "none, as the peak does not fall to half on both sides")});
  }
}

}  // namespace

void addProfileCommand(CLI::App& app, std::stop_token stop) {
  const auto arguments = std::make_shared<ProfileArguments>();
  CLI::App& command =
      *app.add_subcommand("profile", "List the values along a line, and the FWHM of its peak.");
  addShownOptions(command, arguments->shown);
  command.add_option("--from", arguments->from, "The line's first voxel, from 0.")
      ->required()
      ->type_name("X,Y,Z");
  command.add_option("--to", arguments->to, "Its last.")->required()->type_name("X,Y,Z");
  command
      .add_option("--width", arguments->width, "Average over so many voxels across it. Default: 1.")
      ->check(CLI::Range(1, kWidestProfile).description(""))
      ->type_name("N");
  command.add_option("--channel", arguments->channel, "From 1.")->type_name("N");
  command
      .add_option("--peak", arguments->peak,
                  "Measure the peak this far along the line. Default: the highest.")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("DISTANCE");
  command.add_option("-o,--output", arguments->output, "Default: standard output.")
      ->type_name("FILE.csv");
  command.add_flag("--overwrite", arguments->overwrite, "Replace the output if it exists.");
  command.callback([=] { measureProfile(*arguments, stop); });
}

}  // namespace limpid::cli
