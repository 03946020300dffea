#include "core/io/output_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "core/base/text.h"

namespace limpid {

OutputFile::OutputFile(const std::filesystem::path& path, IfExists ifExists)
    : file_(path, ifExists) {
  stream_.rdbuf()->pubsetbuf(nullptr, 0);
  // Opened without truncating, after which ext4 would flush the whole file on closing.
  stream_.open(file_.temporaryPath(), std::ios::in | std::ios::out | std::ios::binary);
  checkStream();
}

void OutputFile::requireRoom(std::int64_t bytes) const {
  std::error_code unknown;
  const auto space = std::filesystem::space(file_.temporaryPath(), unknown);
  // Some network disks report no capacity at all.
  if (!unknown && space.capacity > 0 && std::cmp_less(space.available, bytes)) {
    throw error(
        fmt::format("it needs {}, and the disk has {} free. Make room, or choose another disk.",
                    formatBytes(bytes), formatBytes(space.available)));
  }
}

void OutputFile::write(std::int64_t offset, std::span<const std::byte> bytes) {
  stream_.seekp(offset).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  checkStream();
}

void OutputFile::read(std::int64_t offset, std::span<std::byte> bytes) {
  stream_.seekg(offset).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  checkStream();
}

void OutputFile::writeRegion(std::int64_t offset, const StackInfo& info, Frame frame, Index3 origin,
                             const Volume& part) {
  const Index3 extent = part.extent();
  const bool wholeRows = extent.x == info.extent.x;
  const bool wholePlanes = wholeRows && extent.y == info.extent.y;
  const std::int64_t rowsInRun = wholePlanes && info.channels == 1 ? extent.y * extent.z
                                 : wholeRows                       ? extent.y
                                                                   : 1;
  const std::int64_t rowBytes = extent.x * sampleBytes(info.type);
  for (std::int64_t row = 0; row < extent.y * extent.z; row += rowsInRun) {
    Index3 at = origin + Index3{0, row % extent.y, row / extent.y};
    at.z = (frame.time * info.extent.z + at.z) * info.channels + frame.channel;
    write(offset + linearIndex(at, info.extent) * sampleBytes(info.type),
          part.bytes().subspan(row * rowBytes, rowsInRun * rowBytes));
  }
}

void OutputFile::commit() {
  stream_.close();
  checkStream();
  file_.commit();
}

void OutputFile::checkStream() const {
  if (!stream_) {
    throw error(std::generic_category().message(errno) +
                ". Make room on the disk, or choose another.");
  }
}

}  // namespace limpid
