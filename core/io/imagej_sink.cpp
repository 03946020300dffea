#include "core/io/imagej_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <utility>

#include "core/base/text.h"
#include "core/io/imagej_directories.h"
#include "core/io/stack_limits.h"

namespace limpid {
namespace {

constexpr std::int64_t kAddressableBytes = (std::int64_t{1} << 32) - 1;

/// Voxels start on a memory page. Right behind the header, writing them takes over twice as long.
constexpr std::int64_t kPageBytes = 4096;

std::int64_t voxelBytes(const StackInfo& info) {
  return info.frameCount() * info.frameBytes();
}

/// The provenance comes last, when its size is known, and so the directories follow the voxels.
/// Where that is beyond TIFF's reach, room is kept in front for a single directory.
ImageJPlacement place(const StackInfo& info) {
  constexpr std::int64_t kMebibyte = 1 << 20;
  const std::int64_t provenanceRoom =
      std::min(4 * kMebibyte + kPageBytes * info.frameCount(), 1024 * kMebibyte);
  const std::int64_t planes = info.frameCount() * info.extent.z;
  const std::int64_t end = kPageBytes + voxelBytes(info) + voxelBytes(info) % 2;
  if (end + planes * kMaxDirectoryBytes + provenanceRoom <= kAddressableBytes) {
    return {.voxels = kPageBytes, .directories = end, .directoryCount = planes};
  }
  return {.voxels = provenanceRoom, .directories = kTiffHeaderBytes};
}

bool fitsFormat(const StackInfo& info) {
  const auto within = [](std::int64_t length, std::int64_t most) {
    return length >= 1 && length <= most;
  };
  const auto [width, height, depth] = info.extent;
  return within(width, kMaxSide) && within(height, kMaxSide) &&
         width * height * sampleBytes(info.type) <= kAddressableBytes &&
         within(depth, kMaxPlanes) && within(info.channels, kMaxPlanes / depth) &&
         within(info.timePoints, kMaxPlanes / depth / info.channels);
}

class ImageJSink : public Sink {
 public:
  ImageJSink(const std::filesystem::path& path, const StackInfo& info, IfExists ifExists)
      : info_(info), file_(path, ifExists) {
    if (!fitsFormat(info)) {
      throw file_.writeError(fmt::format(
          "an ImageJ TIFF holds 1 to {} planes, each under 4 GiB and at most {} pixels on a side. "
          "Save the stack in parts.",
          kMaxPlanes, kMaxSide));
    }
    placement_ = place(info);
    checkRoom(placement_.voxels + voxelBytes(info) +
              placement_.directoryCount * kMaxDirectoryBytes);
    stream_.rdbuf()->pubsetbuf(nullptr, 0);
    // Opened without truncating, after which ext4 would flush the whole file on closing.
    stream_.open(file_.temporaryPath(), std::ios::in | std::ios::binary);
    checkStream();
  }

  void write(Frame frame, Index3 origin, const Volume& part) override {
    const Index3 extent = part.extent();
    if (part.type() != info_.type || !contains(info_, frame, {origin, extent})) {
      throw std::logic_error("A region was written that does not fit the stack.");
    }
    const bool wholeRows = extent.x == info_.extent.x;
    const bool wholePlanes = wholeRows && extent.y == info_.extent.y;
    const std::int64_t rowsInRun = wholePlanes && info_.channels == 1 ? extent.y * extent.z
                                   : wholeRows                        ? extent.y
                                                                      : 1;
    const std::int64_t rowBytes = extent.x * sampleBytes(info_.type);
    for (std::int64_t row = 0; row < extent.y * extent.z; row += rowsInRun) {
      writeAt(offsetOf(frame, origin + Index3{0, row % extent.y, row / extent.y}),
              part.bytes().subspan(row * rowBytes, rowsInRun * rowBytes));
    }
    writtenBytes_ += std::ssize(part.bytes());
  }

  void finish(const std::string& provenance) override {
    checkStream();
    if (writtenBytes_ < voxelBytes(info_)) {
      throw std::logic_error("A stack was finished before all of it had been written.");
    }
    info_.provenance = provenance;
    const std::string directories = encodeImageJDirectories(info_, placement_);
    const bool inFront = placement_.directories < placement_.voxels;
    if (placement_.directories + std::ssize(directories) >
        (inFront ? placement_.voxels : kAddressableBytes)) {
      throw file_.writeError("the record of how it was made is too long for an ImageJ TIFF.");
    }
    const std::string header = encodeTiffHeader(placement_);
    writeAt(placement_.directories, std::as_bytes(std::span(directories)));
    writeAt(0, std::as_bytes(std::span(header)));
    stream_.close();
    checkStream();
    file_.commit();
  }

 private:
  /// ImageJ's order: channel fastest, then Z, then time.
  std::int64_t offsetOf(Frame frame, Index3 at) const {
    at.z = (frame.time * info_.extent.z + at.z) * info_.channels + frame.channel;
    return placement_.voxels + linearIndex(at, info_.extent) * sampleBytes(info_.type);
  }

  void writeAt(std::int64_t offset, std::span<const std::byte> bytes) {
    stream_.seekp(offset).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    checkStream();
  }

  void checkStream() const {
    if (!stream_) {
      throw file_.writeError(std::generic_category().message(errno) +
                             ". Make room on the disk, or choose another.");
    }
  }

  void checkRoom(std::int64_t bytes) const {
    std::error_code unknown;
    const auto space = std::filesystem::space(file_.temporaryPath(), unknown);
    // Some network disks report no capacity at all.
    if (!unknown && space.capacity > 0 && std::cmp_less(space.available, bytes)) {
      throw file_.writeError(
          fmt::format("it needs {}, and the disk has {} free. Make room, or choose another disk.",
                      formatBytes(bytes), formatBytes(space.available)));
    }
  }

  StackInfo info_;
  ImageJPlacement placement_;
  std::int64_t writtenBytes_ = 0;
  PendingFile file_;
  std::ofstream stream_;
};

}  // namespace

std::unique_ptr<Sink> createImageJTiff(const std::filesystem::path& path, const StackInfo& info,
                                       IfExists ifExists) {
  return std::make_unique<ImageJSink>(path, info, ifExists);
}

}  // namespace limpid
