#include "app/cli/output_file.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/job/file_fields.h"
#include "core/job/file_job.h"

namespace limpid::cli {

void addFileOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("input", arguments.input, kInputHelp)->required()->type_name("FILE");
  addOutputOptions(command, arguments);
}

void addOutputOptions(CLI::App& command, FileArguments& arguments) {
  command
      .add_option("-o,--output", arguments.output,
                  "The file to write: .tif for ImageJ, .ome.tif or .ome.zarr.")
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

std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const StackInfo& info,
                                   std::vector<std::filesystem::path> otherInputs,
                                   std::stop_token stop) {
  const std::filesystem::path output = textToPath(arguments.output);
  otherInputs.push_back(textToPath(arguments.input));
  refuseInputAsOutput(output, otherInputs);
  return createStack(output, info, arguments.ifExists(), arguments.writing, std::move(stop));
}

}  // namespace limpid::cli
