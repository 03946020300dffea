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
  const fs::path below = truePath(inner);
  return fs::is_directory(outer, absent) && std::ranges::mismatch(outer, below).in1 == outer.end();
}

}  // namespace limpid
