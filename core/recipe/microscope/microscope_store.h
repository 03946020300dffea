#pragma once

#include <filesystem>

#include "core/io/pending_file.h"
#include "core/recipe/microscope/microscope.h"

namespace limpid {

// A user's microscopes are files in one folder, with copies of their PSFs. All of this throws
// Error.

struct SavedMicroscopes {
  std::vector<Microscope> all;  ///< By name.
  std::vector<Note> problems;   ///< Of files that do not open.
};

SavedMicroscopes savedMicroscopes();

/// In any letter case.
bool isMicroscopeSaved(const std::string& name);

/// A saved one, or a file that ends in .json. The PSFs inside such a file are unpacked among the
/// user's own.
Microscope loadMicroscope(const std::string& nameOrFile);

void saveMicroscope(Microscope microscope, IfExists ifExists);

/// Its PSFs stay, since results may name them.
void removeMicroscope(const std::string& name);

/// As one file with its PSFs inside, for another user or computer.
void exportMicroscope(const Microscope& microscope, const std::filesystem::path& path,
                      IfExists ifExists);

}  // namespace limpid
