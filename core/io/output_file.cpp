#include "core/io/output_file.h"

namespace limpid {

namespace {

/// Calls `use(position in the file, bytes)` for each run of `part` that is contiguous in the file.
template <class Part>
void forEachRun(const StackInfo& info, Frame frame, Index3 origin, Part& part, const auto& use) {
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
    use(linearIndex(at, info.extent) * sampleBytes(info.type),
        part.bytes().subspan(row * rowBytes, rowsInRun * rowBytes));
  }
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path, IfExists ifExists,
                       const std::filesystem::path& kept)
    : path_(path), file_(path, ifExists, kept) {
  stream_.rdbuf()->pubsetbuf(nullptr, 0);
  // Opened without truncating, after which ext4 would flush the whole file on closing.
  stream_.open(file_.temporaryPath(), std::ios::in | std::ios::out | std::ios::binary);
  checkStream();
}

void OutputFile::requireRoom(std::int64_t bytes) const {
  if (std::filesystem::is_empty(file_.temporaryPath())) {
    requireDiskRoom(path_, bytes);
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
  forEachRun(info, frame, origin, part,
             [&](std::int64_t at, std::span<const std::byte> run) { write(offset + at, run); });
}

bool OutputFile::readRegion(std::int64_t offset, const StackInfo& info, Frame frame, Index3 origin,
                            Volume& part) {
  forEachRun(info, frame, origin, part, [&](std::int64_t at, std::span<std::byte> run) {
    stream_.seekg(offset + at).read(reinterpret_cast<char*>(run.data()), std::ssize(run));
  });
  const bool filled = stream_.good();
  stream_.clear();
  return filled;
}

void OutputFile::truncate(std::int64_t bytes) {
  std::filesystem::resize_file(file_.temporaryPath(), bytes);
}

void OutputFile::commit() {
  stream_.close();
  checkStream();
  file_.commit();
}

void OutputFile::checkStream() const {
  if (!stream_) {
    throw file_.failedWrite();
  }
}

}  // namespace limpid
