#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/output_file.h"
#include "core/base/text.h"

namespace limpid::cli {
namespace {

using Json = nlohmann::ordered_json;

Json orNull(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

void printAsJson(const StackInfo& info) {
  const Json recipe = Json::parse(info.provenance, nullptr, false);
  Json json{{"shape_tczyx",
             {info.timePoints, info.channels, info.extent.z, info.extent.y, info.extent.x}},
            {"dtype", sampleTypeName(info.type)},
            {"voxel_um",
             {{"x", orNull(info.voxelSize.x)},
              {"y", orNull(info.voxelSize.y)},
              {"z", orNull(info.voxelSize.z)}}},
            {"seconds_per_time_point", orNull(info.secondsPerTimePoint)},
            {"notes", Json::array()},
            {"recipe", recipe.is_discarded() ? Json() : recipe}};
  for (const Note& note : info.notes) {
    json["notes"].push_back(note.text);
  }
  std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void printAsText(const StackInfo& info) {
  const auto row = [](std::string_view name, const auto& value) {
    std::cout << fmt::format("{:<14}{}\n", name, value);
  };
  row("Size (X Y Z)", formatExtent(info.extent));
  row("Channels", info.channels);
  row("Time points", info.timePoints);
  if (info.secondsPerTimePoint) {
    row("Interval", fmt::format("{:g} s", *info.secondsPerTimePoint));
  }
  row("Type", sampleTypeName(info.type));
  row("Voxel size", formatVoxelSize(info.voxelSize));
  for (const Note& note : info.notes) {
    row(note.warning ? "Warning" : "Note", note.text);
  }
  if (!info.provenance.empty()) {
    std::cout << "Recipe\n" << info.provenance;
  }
}

void printInfo(const std::string& file, bool json) {
  (json ? printAsJson : printAsText)(openStack(textToPath(file))->info());
}

void convert(const FileArguments& arguments, std::stop_token stop) {
  Console console(arguments.quiet);
  const std::unique_ptr<Source> source = openStack(textToPath(arguments.input));
  for (const Note& note : source->info().notes) {
    console.note(note);
  }
  copyStack(*source, *createOutput(arguments, source->info()), console.observer(stop));
  console.finish(arguments.output);
}

void addInfo(CLI::App& app) {
  auto file = std::make_shared<std::string>();
  CLI::App& command =
      *app.add_subcommand("info", "Show a stack's size, type, calibration and recipe.");
  command.add_option("file", *file, "The stack: a TIFF file.")->required()->type_name("FILE");
  const CLI::Option* json = command.add_flag("--json", "Print JSON.");
  command.callback([=] { printInfo(*file, json->as<bool>()); });
}

void addConvert(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<FileArguments>();
  CLI::App& command = *app.add_subcommand("convert", "Write the same voxels in another format.");
  addFileOptions(command, *arguments);
  command.callback([=] { convert(*arguments, stop); });
}

}  // namespace

void addFileCommands(CLI::App& app, std::stop_token stop) {
  addInfo(app);
  addConvert(app, stop);
}

}  // namespace limpid::cli
