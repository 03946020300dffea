#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <vector>

#include "app/cli/commands.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"

namespace limpid::cli {

/// Not even --overwrite replaces the input, or one of `otherInputs`: raw data cannot be remade.
inline std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const StackInfo& info,
                                          std::vector<std::filesystem::path> otherInputs = {}) {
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
