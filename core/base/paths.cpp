#include "core/base/paths.h"

#include <algorithm>

namespace limpid {

namespace fs = std::filesystem;

fs::path truePath(const fs::path& path) {
  std::error_code unknown;
  const fs::path whole = fs::absolute(path, unknown);
  fs::path resolved = fs::weakly_canonical(whole, unknown);
  if (unknown) {
    resolved = whole.lexically_normal();  // As on some of Windows' shares and RAM disks.
  }
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool liesWithin(const fs::path& inner, const fs::path& folder) {
  std::error_code absent;
  const fs::path outer = truePath(folder);
  if (!fs::is_directory(outer, absent)) {
    return false;
  }
  const fs::path below = truePath(inner);
  return std::ranges::mismatch(outer, below).in1 == outer.end();
}

std::error_code replaceByWayOf(const fs::path& from, const fs::path& target,
                               const fs::path& aside) {
  std::error_code error;
  fs::rename(target, aside, error);
  if (error) {
    return error;
  }
  fs::rename(from, target, error);
  if (std::error_code ignored; error) {
    fs::rename(aside, target, ignored);
  }
  return error;
}

}  // namespace limpid
