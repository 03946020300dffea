#pragma once

// The other files of a data set. A name inside a file never leads out of that file's folder.

#include "core/io/layout.h"

namespace limpid {

bool staysInFolder(std::string name);

/// The file that the metadata of `holder` calls `name`. Throws BadFile if it lies elsewhere.
std::filesystem::path memberPath(const std::filesystem::path& holder, std::string name);

/// Adds a file that holds pages. Warns if it is a link to outside the first file's folder.
void addMember(Layout& layout, const InputFile& file);

/// The names of the folder's files in natural order, without hidden ones. Throws BadFile.
std::vector<std::string> fileNamesIn(const std::filesystem::path& folder);

/// The same for its subfolders.
std::vector<std::string> folderNamesIn(const std::filesystem::path& folder);

}  // namespace limpid
