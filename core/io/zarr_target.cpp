#include "core/io/zarr_target.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/io/zarr_node.h"

namespace limpid {

namespace fs = std::filesystem;

ZarrTarget::ZarrTarget(fs::path path, IfExists ifExists)
    : path_(path.has_filename() ? std::move(path) : path.parent_path()), ifExists_(ifExists) {
  guard([&] {
    target_ = truePath(path_);
    check();
  });
}

void ZarrTarget::commit(const fs::path& store, const fs::path& aside) const {
  check();
  if (!fs::exists(target_)) {
    fs::rename(store, target_);
    return;
  }
  fs::remove_all(aside);
  if (const std::error_code failure = replaceByWayOf(store, target_, aside)) {
    throw std::system_error(failure);
  }
}

void ZarrTarget::guard(const std::function<void()>& work) const {
  try {
    work();
  } catch (const std::system_error& error) {
    const bool full =
        error.code() == std::errc::no_space_on_device || error.code() == std::errc::file_too_large;
    throw writeError(error.code().message() + (full ? ". Make room on the disk, or choose another."
                                                    : ". Choose another folder."));
  } catch (const BadFile&) {
    throw writeError("a part that had been written is gone or damaged. Run it again.");
  }
}

Error ZarrTarget::writeError(std::string_view cause) const {
  return Error(fmt::format("Cannot write {}: {}", quotePath(path_), cause));
}

void ZarrTarget::check() const {
  if (fs::exists(fs::symlink_status(target_)) &&
      !(fs::is_directory(target_) && (isZarrNode(target_) || fs::is_empty(target_)))) {
    throw writeError(
        "it exists and is not a Zarr store, so it is never replaced. Choose another name.");
  }
  requireFreeName(path_, ifExists_);
}

}  // namespace limpid
