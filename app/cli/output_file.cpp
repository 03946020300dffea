#include "app/cli/output_file.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid::cli {

void addFileOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("input", arguments.input, "The stack: a TIFF file.")
      ->required()
      ->type_name("FILE");
  addOutputOptions(command, arguments);
}

void addOutputOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("-o,--output", arguments.output, "The file to write: an ImageJ .tif.")
      ->required()
      ->type_name("FILE");
  command.add_flag("--overwrite", arguments.overwrite, "Replace the output if it exists.");
  command.add_flag("-q,--quiet", arguments.quiet, "Show only warnings and errors.");
}

std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const StackInfo& info,
                                   std::vector<std::filesystem::path> otherInputs) {
  const std::filesystem::path output = textToPath(arguments.output);
  otherInputs.push_back(textToPath(arguments.input));
  for (const std::filesystem::path& input : otherInputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
      throw Error(
          fmt::format("The output {} is also an input. Choose another name.", quotePath(output)));
    }
  }
  return createStack(output, info, arguments.overwrite ? IfExists::Replace : IfExists::Refuse);
}

}  // namespace limpid::cli
