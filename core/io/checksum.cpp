#include "core/io/checksum.h"

#include <zlib.h>

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"

namespace limpid {

std::uint32_t checksumOf(std::span<const std::byte> bytes) {
  constexpr std::int64_t kPartBytes = 4 << 20;
  const auto lengthOf = [&](std::int64_t part) {
    return static_cast<uInt>(std::min(kPartBytes, std::ssize(bytes) - part * kPartBytes));
  };
  std::vector<uLong> parts((bytes.size() + kPartBytes - 1) / kPartBytes);
  parallelFor(std::ssize(parts), [&](std::int64_t i) {
    parts[i] = crc32(0, reinterpret_cast<const Bytef*>(&bytes[i * kPartBytes]), lengthOf(i));
  });
  uLong whole = 0;
  for (std::int64_t i = 0; i < std::ssize(parts); ++i) {
    whole = crc32_combine(whole, parts[i], static_cast<z_off_t>(lengthOf(i)));
  }
  return static_cast<std::uint32_t>(whole);
}

}  // namespace limpid
