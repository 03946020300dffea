#include "core/io/disk_room.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/text.h"

namespace limpid {

std::string lackOfRoom(const std::filesystem::path& path, std::int64_t bytes) {
  std::error_code unknown;
  const auto space = std::filesystem::space(path, unknown);
  // Some network disks report no capacity at all.
  if (unknown || space.capacity == 0 || std::cmp_greater_equal(space.available, bytes)) {
    return "";
  }
  return fmt::format("it needs {}, and the disk has {} free. Make room, or choose another disk.",
                     formatBytes(bytes), formatBytes(space.available));
}

}  // namespace limpid
