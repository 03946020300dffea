#include <fmt/format.h>

#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/output_file.h"
#include "core/base/text.h"
#include "core/io/acquisition_text.h"
#include "core/io/info_json.h"

namespace limpid::cli {
namespace {

void printInfoAsText(const StackInfo& info, const Contents& contents) {
  const auto row = [](std::string_view name, std::string_view value) {
    std::cout << fmt::format("{:<14}{}\n", name, value);
  };
  for (const auto& [name, value] : describeStack(info, contents)) {
    row(name, value);
  }
  for (const Note& note : info.notes) {
    row(note.warning ? "Warning" : "Note", note.text);
  }
  if (!info.provenance.empty()) {
    std::cout << "Recipe\n" << info.provenance;
  }
}

struct ReadArguments {
  FileArguments files;
  RecipeRequest reading;

  std::unique_ptr<Source> open() const {
    return openStack(textToPath(files.input), reading.recipe().reading);
  }
};

void convert(const ReadArguments& arguments, std::stop_token stop) {
  Console console(arguments.files.quiet);
  const std::unique_ptr<Source> source = arguments.open();
  for (const Note& note : source->info().notes) {
    console.note(note);
  }
  FileArguments files = arguments.files;
  files.writing.uint16 = files.writing.uint16 || contentsOf(*source).hasOneScale();
  copyStack(*source, *createOutput(files, arguments.reading, source->info(), stop),
            console.observer(stop));
  console.finish(files.output);
}

void addInfo(CLI::App& app) {
  auto arguments = std::make_shared<ReadArguments>();
  CLI::App& command =
      *app.add_subcommand("info", "Show a stack's size, calibration, channels and recipe.");
  command.add_option("file", arguments->files.input, kInputHelp)->required()->type_name("FILE");
  const CLI::Option* json = command.add_flag("--json", "Print JSON.");
  addOptions(command, arguments->reading, fileOptions(), "Files");
  command.callback([=] {
    const std::unique_ptr<Source> source = arguments->open();
    if (json->as<bool>()) {
      std::cout << infoToJson(source->info(), contentsOf(*source)) << '\n';
    } else {
      printInfoAsText(source->info(), contentsOf(*source));
    }
  });
}

void addConvert(CLI::App& app, std::stop_token stop) {
  auto arguments = std::make_shared<ReadArguments>();
  CLI::App& command = *app.add_subcommand("convert", "Write the same voxels in another format.");
  addFileOptions(command, arguments->files);
  addOptions(command, arguments->reading, fileOptions(), "Files");
  command.footer(
      "Examples:\n"
      "  limpid convert cells.lsm --series 2 -o cell.ome.tif --compress\n"
      "  limpid convert planes --names 'img_{t}_{c}_{z}.tif' -o stack.tif");
  command.callback([=] { convert(*arguments, stop); });
}

}  // namespace

void addFileCommands(CLI::App& app, std::stop_token stop) {
  addInfo(app);
  addConvert(app, stop);
}

}  // namespace limpid::cli
