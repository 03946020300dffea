#include "app/cli/shown_stacks.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/engine/raw_stack.h"
#include "core/image/stack_channels.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/voxel_checks.h"

namespace limpid::cli {
namespace {

RawStack rawStackFor(const ShownArguments& arguments, const std::stop_token& stop) {
  const std::filesystem::path result = textToPath(arguments.input);
  if (arguments.raw) {
    return openRawStack(textToPath(*arguments.raw), result);
  }
  if (std::optional<RawStack> found = findRawStack(result, stop)) {
    return *found;
  }
  throw Error(
      fmt::format("The raw stack of {} was not found. Give it with --raw.", quotePath(result)));
}

}  // namespace

void addShownOptions(CLI::App& command, ShownArguments& arguments) {
  command.add_option("input", arguments.input, "A result, or any other stack.")
      ->required()
      ->type_name("STACK");
  command
      .add_option("--show", arguments.show,
                  "Of a result: itself (default), its raw stack, or both.")
      ->transform(CLI::IsMember({"raw", "result", "both"}, CLI::ignore_case).description(""))
      ->type_name("raw|result|both");
  command
      .add_option("--raw", arguments.raw,
                  "The result's raw stack, if it is not found. Implies --show both.")
      ->type_name("STACK");
  command.add_option("--time", arguments.time, "The time point, from 1.")->type_name("N");
  addOptions(command, arguments.recipe, optionsWithKeys({parameters::kVoxelSize.name}), "Files");
  addOptions(command, arguments.recipe, fileOptions(), "Files");
}

std::vector<ShownStack> openShown(const ShownArguments& arguments,
                                  std::vector<std::filesystem::path>& inputs,
                                  const Observer& observer) {
  const Recipe given = arguments.recipe.recipe();
  const std::shared_ptr<const Source> input =
      openVolume(inputs.emplace_back(textToPath(arguments.input)), given.reading);
  const StackInfo& stack = input->info();
  std::ranges::copy(contentsOf(*input).files, std::back_inserter(inputs));
  std::ranges::for_each(stack.notes, observer.note);
  requireTimePoint(stack, std::int64_t{arguments.time} - 1);
  // A placeholder would make a scale bar, or a width, that looks right.
  const VoxelSize size =
      hasPlaceholderPixels(stack, given) ? VoxelSize() : voxelSizeFor(given, stack.voxelSize);
  const std::string show = !arguments.show.empty() ? arguments.show
                           : arguments.raw         ? "both"
                                                   : "result";
  std::vector<ShownStack> shown;
  if (stack.provenance.empty() && show != "both" && !arguments.raw) {
    return {{"raw", input, size}};
  }
  if (show != "result") {
    const RawStack raw = rawStackFor(arguments, observer.stop);
    std::ranges::copy(contentsOf(*raw.source).files, std::back_inserter(inputs));
    observer.note({.text = fmt::format("The raw stack is {}.", quotePath(raw.path))});
    shown.push_back({"raw", inResultGeometry(raw, {}, {observer.stop}), size});
  }
  if (show != "raw") {
    shown.push_back({"result", input, size});
  }
  return shown;
}

Index3 parseVoxel(const GivenFlag& flag) {
  const FlagValue value{flag, "X,Y,Z in voxels from 0, such as 120,80,15"};
  const std::vector<std::string_view> parts = value.split(flag.text, ',', 3);
  return {value.wholeNumber(parts[0]), value.wholeNumber(parts[1]), value.wholeNumber(parts[2])};
}

}  // namespace limpid::cli
