#include "app/cli/output_file.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/contents.h"
#include "core/job/file_fields.h"

namespace limpid::cli {
namespace {

namespace fs = std::filesystem;

/// Any pattern may be meant of a folder, so only Limpid's results there are no part of it.
bool isPartOf(const fs::path& file, const fs::path& stack) {
  std::error_code absent;
  if (stack.empty() || !fs::exists(file, absent)) {
    return false;
  }
  const fs::path folder = isPattern(stack) ? fs::absolute(stack).parent_path() : stack;
  try {
    return fs::equivalent(file, stack, absent) ||
           (fs::is_directory(folder, absent)
                ? fs::equivalent(fs::weakly_canonical(fs::absolute(file)).parent_path(), folder,
                                 absent) &&
                      openStack(file)->info().provenance.empty()
                : includesFile(contentsOf(*openStack(stack)), file));
  } catch (const Error&) {
    return fs::is_directory(folder, absent);
  }
}

}  // namespace

void addFileOptions(CLI::App& command, FileArguments& arguments) {
  command.add_option("input", arguments.input, kInputHelp)->required()->type_name("FILE");
  addOutputOptions(command, arguments);
}

void addOutputOptions(CLI::App& command, FileArguments& arguments) {
  command
      .add_option("-o,--output", arguments.output,
                  "The file to write: .tif for ImageJ, or .ome.tif.")
      ->required()
      ->type_name("FILE");
  command.add_flag("--overwrite", arguments.overwrite, "Replace the output if it exists.");
  for (const auto& [flag, value] : {std::pair{parameters::kCompress, &arguments.writing.compress},
                                    {parameters::kUInt16, &arguments.writing.uint16}}) {
    command.add_flag(fmt::format("--{}", flag.name), *value, std::string(flag.help));
  }
  command.add_flag("-q,--quiet", arguments.quiet, "Show only warnings and errors.");
}

std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const StackInfo& info,
                                   std::vector<std::filesystem::path> otherInputs,
                                   std::stop_token stop) {
  const std::filesystem::path output = textToPath(arguments.output);
  otherInputs.push_back(textToPath(arguments.input));
  for (const std::filesystem::path& input : otherInputs) {
    if (isPartOf(output, input)) {
      throw Error(
          fmt::format("The output {} is also an input, or part of one. Choose another name.",
                      quotePath(output)));
    }
  }
  return createStack(output, info, arguments.overwrite ? IfExists::Replace : IfExists::Refuse,
                     arguments.writing, std::move(stop));
}

}  // namespace limpid::cli
