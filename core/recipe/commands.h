#pragma once

#include "core/recipe/options/table.h"

// Which options of a recipe each command offers, on the command line and in Python.

namespace limpid {

/// A flag of deconvolve, under the name that it has in a command of its own.
struct Offered {
  std::string_view name;
  std::string_view as = name;
  bool required = false;
};

struct StepCommand {
  const char* name;
  const char* summary;
  const char* example;
  GivenFlags implied;
  std::vector<Offered> flags;
  std::vector<std::string_view> keys;  ///< Of whole recipe fields that it offers too.
  bool measures = false;
};

const std::vector<StepCommand>& stepCommands();

struct OfferedFlag {
  Flag flag;
  std::string as;
  std::string group;  ///< Its heading in the help.
  bool required = false;
};

/// `command` is one of stepCommands(), deconvolve, denoise, apply, "psf generate", "psf fit", "psf
/// extract" or open.
std::vector<OfferedFlag> flagsOfCommand(std::string_view command);

/// They go before those that are given.
GivenFlags flagsImpliedBy(std::string_view command);

}  // namespace limpid
