#include "app/cli/output_file.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/output_names.h"
#include "core/recipe/options/parameters.h"

namespace limpid::cli {

void addFileOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("input", arguments.input, kInputHelp)->required()->type_name("FILE");
  addOutputOptions(command, arguments);
}

void addOutputOptions(CLI::App& command, FileArguments& arguments) {
  command
      .add_option("-o,--output", arguments.output,
                  "The file to write: .tif for ImageJ, .ome.tif, .ome.zarr, or .ims for Imaris.")
      ->required()
      ->type_name("FILE");
  command.add_flag("--overwrite", arguments.overwrite, "Replace the output if it exists.");
  addWritingOptions(command, arguments.writing, arguments.quiet);
}

void addWritingOptions(CLI::App& command, Writing& writing, bool& quiet) {
  for (const auto& [flag, value] : {std::pair{parameters::kCompress, &writing.compress},
                                    {parameters::kUInt16, &writing.uint16}}) {
    command.add_flag(fmt::format("--{}", flag.name), *value, std::string(flag.help));
  }
  command.add_flag("-q,--quiet", quiet, "Show only warnings and errors.");
}

std::vector<std::filesystem::path> filesNamedIn(const RecipeRequest& given) {
  std::vector<std::filesystem::path> files;
  if (given.file) {
    files.push_back(textToPath(*given.file));
  }
  for (const auto& [name, value] : given.flags) {
    if (std::error_code absent; std::filesystem::is_regular_file(textToPath(value), absent)) {
      files.push_back(textToPath(value));
    }
  }
  return files;
}

std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const RecipeRequest& given,
                                   const StackInfo& info, std::stop_token stop) {
  const std::filesystem::path output = textToPath(arguments.output);
  const std::filesystem::path input = textToPath(arguments.input);
  std::vector<std::filesystem::path> inputs = filesNamedIn(given);
  inputs.push_back(input);
  if (const std::string names = given.recipe().reading.names; !names.empty() && !input.empty()) {
    inputs.push_back(input / textToPath(names));
  }
  refuseInputAsOutput(output, inputs);
  return createStack(output, info, arguments.ifExists(), arguments.writing, std::move(stop));
}

}  // namespace limpid::cli
