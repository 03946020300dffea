#include "core/io/pending_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <utility>

#include "core/base/text.h"

namespace limpid {

namespace fs = std::filesystem;

PendingFile::PendingFile(fs::path path, IfExists ifExists)
    : path_(std::move(path)), ifExists_(ifExists) {
  std::error_code error;
  target_ = fs::weakly_canonical(fs::current_path() / path_, error);
  if (error) {
    throw writeError(error.message() + '.');
  }
  checkTarget();
  if (!fs::is_directory(target_.parent_path(), error)) {
    throw writeError(fmt::format("the folder {} does not exist. Create it, or choose another.",
                                 quotePath(target_.parent_path())));
  }
  // Not made from the real name, which may be as long as a name can be, or match a batch's pattern.
  std::random_device random;
  temporary_ = target_.parent_path() / fmt::format("limpid-{:08x}{:08x}.part", random(), random());
  if (!std::ofstream(temporary_)) {
    throw writeError(std::generic_category().message(errno) + ". Choose another folder.");
  }
}

PendingFile::~PendingFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void PendingFile::commit() {
  std::error_code error;
  if (ifExists_ == IfExists::Refuse) {
    // Unlike renaming, linking never replaces. Disks that have no links rely on the check below.
    fs::create_hard_link(temporary_, target_, error);
    if (!error) {
      fs::remove(temporary_, error);
      return;
    }
  }
  checkTarget();
  fs::rename(temporary_, target_, error);
  if (error) {
    throw writeError(error.message() + '.');
  }
}

Error PendingFile::writeError(std::string_view cause) const {
  return Error(fmt::format("Cannot write {}: {}", quotePath(path_), cause));
}

void PendingFile::checkTarget() const {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(target_, ignored);
  if (fs::is_directory(status) || fs::is_other(fs::status(target_, ignored))) {
    throw writeError(fmt::format("it is a {}. Give the name of a file.",
                                 fs::is_directory(status) ? "folder" : "device or pipe"));
  }
  if (fs::exists(status) && ifExists_ == IfExists::Refuse) {
    throw Error(
        fmt::format("{} already exists. Choose another name, or add --overwrite to replace it.",
                    quotePath(path_)));
  }
}

}  // namespace limpid
