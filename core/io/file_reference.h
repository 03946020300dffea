#pragma once

// How a recipe refers to another file, such as a PSF. Recipes are published, so a reference has no
// folder that could name a user or a study, and says by the file's identity which one is meant.
//
// The identity is the SHA-256, or a random number for a file that could not be read. In memory it
// is pinned to the path, as in "green.tif#9f86...". No such file exists, so one that was not found
// cannot be opened, yet a flag can replace it and saving the recipe again keeps it.

#include <filesystem>
#include <string>

namespace limpid {

struct FileReference {
  std::filesystem::path file;
  std::string identity;  ///< Empty for a plain path.

  static FileReference pinnedTo(const std::filesystem::path& path);
  std::filesystem::path asPath() const;

  bool hasHash() const;
  bool hasRandomIdentity() const;
};

std::string randomIdentity();

/// Pins to `file` the identity that it has now, and remembers where it is.
std::filesystem::path identifyFile(const std::filesystem::path& file);

/// What `holder` may say of `file`: its identity, with a relative path if the two are near each
/// other and otherwise the name. An empty holder is near nothing.
std::filesystem::path publishFile(const std::filesystem::path& file,
                                  const std::filesystem::path& holder);

/// The file that `holder` means by `reference`. It stays pinned if none has its identity.
std::filesystem::path locateFile(const std::filesystem::path& reference,
                                 const std::filesystem::path& holder);

/// Throws Error, with the remedy, if locateFile() left `path` pinned.
void refuseLostFile(const std::filesystem::path& path);

}  // namespace limpid
