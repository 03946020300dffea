#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <vector>

#include "app/cli/options.h"
#include "core/io/stack_file.h"

namespace limpid::cli {

struct FileArguments {
  std::string input;
  std::string output;
  bool overwrite = false;
  bool quiet = false;
  Writing writing;

  IfExists ifExists() const { return overwrite ? IfExists::Replace : IfExists::Refuse; }
};

inline constexpr const char* kInputHelp =
    "The stack: a TIFF, CZI, ND2, LIF, Imaris, ICS, STK, LSM, MRC or DeltaVision file, a folder of "
    "them, or an OME-Zarr.";

/// The input, and the options of addOutputOptions().
void addFileOptions(CLI::App& command, FileArguments& arguments);
void addOutputOptions(CLI::App& command, FileArguments& arguments);
void addWritingOptions(CLI::App& command, Writing& writing, bool& quiet);

/// The recipe's own file and those that flags name, such as a matrix. No Recipe remembers these.
std::vector<std::filesystem::path> filesNamedIn(const RecipeRequest& given);

/// Not even --overwrite replaces the input, or a file that `given` names: raw data cannot be
/// remade. `stop` interrupts compressing and scaling.
std::unique_ptr<Sink> createOutput(const FileArguments& arguments, const RecipeRequest& given,
                                   const StackInfo& info, std::stop_token stop = {});

}  // namespace limpid::cli
