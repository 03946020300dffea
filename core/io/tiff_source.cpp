#include "core/io/tiff_source.h"

#include <fmt/format.h>

#include <mutex>
#include <utility>

#include "core/io/stack_limits.h"
#include "core/io/tiff_layout.h"
#include "core/io/unread_formats.h"

namespace limpid {
namespace {

TiffLayout readLayout(const TiffHeader& header) {
  for (const auto reader : {omeLayout, imageJLayout, numPyLayout}) {
    if (std::optional<TiffLayout> layout = reader(header)) {
      return std::move(*layout);
    }
  }
  return plainLayout(header);
}

std::vector<TiffPage> locatePages(TiffDecoder& decoder, const TiffLayout& layout,
                                  const PageFormat& format) {
  const std::int64_t count = planeCount(layout.axes) / format.samples;
  std::vector<TiffPage> pages;
  pages.reserve(layout.directories.size());
  for (const std::uint64_t directory : layout.directories) {
    pages.push_back(decoder.locate(directory, format));
  }
  if (std::ssize(pages) < count) {
    const std::optional<std::uint64_t> start = pages.front().array;
    const std::uint64_t directory = pages.front().directory;
    const std::uint64_t end = directory > start ? directory : decoder.file().size();
    if (!start || *start + count * format.bytes() > end) {
      throw wrongPageCount(count, std::ssize(pages));
    }
    for (std::int64_t page = 1; page < count; ++page) {
      pages.push_back({.array = *start + page * format.bytes()});
    }
  }
  return pages;
}

/// tifffile labels the planes of a 3D array as channels in ImageJ and OME files, by default.
void warnOfPlanesAsChannels(StackInfo& info) {
  if (info.extent.z == 1 && info.channels > kUsualMostChannels) {
    info.notes.push_back(
        {.text =
             fmt::format("The file says that it has {} channels of one plane each. If they are Z "
                         "planes, correct it in Fiji with Image > Properties and save it again.",
                         info.channels),
         .warning = true});
  }
}

class TiffSource : public Source {
 public:
  TiffSource(const std::filesystem::path& path, InputFile& file)
      : name_(path),
        path_(std::filesystem::absolute(path)),
        size_(file.size()),
        modified_(file.modified()) {
    const TiffDirectory first = TiffDirectory::first(file);
    refuseMakersTiff(first);
    TiffHeader header{first, first.text(TIFFTAG_IMAGEDESCRIPTION), readChain(first)};
    std::unique_ptr<TiffDecoder> decoder = takeDecoder();
    format_ = header.format = decoder->formatOf(header.chain.pages.front());

    TiffLayout layout = readLayout(header);
    pages_ = locatePages(*decoder, layout, format_);
    axes_ = std::move(layout.axes);
    info_ = std::move(layout.info);
    info_.extent = {format_.width, format_.height, lengthAlong(axes_, 'Z')};
    info_.channels = lengthAlong(axes_, 'C');
    info_.timePoints = lengthAlong(axes_, 'T');
    info_.type = format_.type;
    warnOfPlanesAsChannels(info_);
    idleDecoders_.push_back(std::move(decoder));
  }

  const StackInfo& info() const override { return info_; }

  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override {
    if (box.empty()) {
      return;
    }
    const std::int64_t planeBytes = box.extent.x * box.extent.y * sampleBytes(info_.type);
    if (!contains(info_, frame, box) || std::ssize(voxels) < planeBytes * box.extent.z) {
      throw std::logic_error("A region was read that does not fit the stack or its buffer.");
    }
    try {
      std::unique_ptr<TiffDecoder> decoder = takeDecoder();
      for (std::int64_t z = 0; z < box.extent.z; ++z) {
        const std::int64_t plane = planeIndex(axes_, frame, box.origin.z + z);
        decoder->read(pages_[plane / format_.samples], format_, plane % format_.samples, box,
                      voxels.subspan(z * planeBytes, planeBytes));
      }
      const std::scoped_lock lock(mutex_);
      idleDecoders_.push_back(std::move(decoder));
    } catch (const BadFile& problem) {
      throw problem.naming(name_);
    }
  }

 private:
  /// libtiff's handles serve one thread at a time, so there are as many as read at once.
  std::unique_ptr<TiffDecoder> takeDecoder() const {
    if (const std::scoped_lock lock(mutex_); !idleDecoders_.empty()) {
      std::unique_ptr<TiffDecoder> decoder = std::move(idleDecoders_.back());
      idleDecoders_.pop_back();
      return decoder;
    }
    auto decoder = std::make_unique<TiffDecoder>(path_);
    if (decoder->file().size() != size_ || decoder->file().modified() != modified_) {
      throw BadFile("the file has changed since it was opened. Open it again.");
    }
    return decoder;
  }

  std::filesystem::path name_;
  std::filesystem::path path_;
  std::uint64_t size_;
  std::filesystem::file_time_type modified_;
  PageFormat format_;
  std::vector<TiffPage> pages_;
  std::vector<PlaneAxis> axes_;
  StackInfo info_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<TiffDecoder>> idleDecoders_;
};

}  // namespace

std::unique_ptr<Source> openTiff(const std::filesystem::path& path) {
  InputFile file(path);
  return isTiff(file) ? std::make_unique<TiffSource>(path, file) : nullptr;
}

}  // namespace limpid
