#include "core/io/layout_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>
#include <utility>

#include "core/io/metadata_text.h"
#include "core/io/provenance.h"
#include "core/io/stack_limits.h"

namespace limpid {
namespace {

void voiceDoubts(Layout& layout) {
  // tifffile labels the planes of a 3D array as channels in ImageJ and OME files, by default.
  const std::int64_t channels = lengthAlong(layout.axes, 'C');
  if (lengthAlong(layout.axes, 'Z') == 1 && channels > kUsualMostChannels) {
    layout.doubt(fmt::format("The file says that it has {} channels of one plane each.", channels),
                 true);
  }
  layout.info.notes.insert(layout.info.notes.begin(), layout.doubts.begin(), layout.doubts.end());
}

void noteChoices(Layout& layout, const Reading& reading) {
  const Contents& contents = layout.contents;
  if (contents.series.size() > 1) {
    const std::string& name = contents.series[contents.chosenSeries - 1];
    const std::string text = fmt::format(
        "The file describes {} images (series or positions), and number {}{} was read.",
        contents.series.size(), contents.chosenSeries, name.empty() ? "" : " (" + name + ")");
    layout.info.notes.push_back(
        {.text = reading.series ? text : text + " For another, choose the series (--series).",
         .warning = !reading.series});
  }
  if (reading.level > 0) {
    layout.note(fmt::format("Level {} of the pyramid was read, which is reduced.", reading.level));
  }
  if (contents.scaled) {
    layout.note("The values are stored as scaled 16-bit integers, and were scaled back.");
  }
}

void deriveShapeAndType(Layout& layout) {
  const PageFormat& format = layout.format;
  StackInfo& info = layout.info;
  Contents& contents = layout.contents;
  contents.axes = formatAxes(layout.axes);
  contents.storedType = format.half ? "float16" : sampleTypeName(format.type);
  contents.scaled = format.type == SampleType::UInt16 &&
                    std::ranges::any_of(
                        layout.files, [](const DataFile& file) { return file.scale.has_value(); });
  info.extent = {format.width, format.height, lengthAlong(layout.axes, 'Z')};
  info.channels = lengthAlong(layout.axes, 'C');
  info.timePoints = lengthAlong(layout.axes, 'T');
  info.type = format.half || contents.scaled ? SampleType::Float32 : format.type;
  if (std::ssize(info.channelInfo) != info.channels ||
      std::ranges::count(info.channelInfo, ChannelInfo()) == info.channels) {
    info.channelInfo.clear();
  }
}

void cleanTexts(Layout& layout) {
  if (!isProvenance(layout.info.provenance)) {
    layout.info.provenance.clear();
  }
  for (ChannelInfo& channel : layout.info.channelInfo) {
    channel.name = cleanText(channel.name);
  }
  for (std::string& name : layout.contents.series) {
    name = cleanText(name);
  }
}

/// IEEE 754's binary16.
float halfToFloat(std::uint16_t bits) {
  using Limits = std::numeric_limits<float>;
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const float size = exponent == 31  ? (fraction == 0 ? Limits::infinity() : Limits::quiet_NaN())
                     : exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

/// Turns the 16-bit samples in the front half of `pixels` into floats that fill it.
void widen(std::span<std::byte> pixels, bool half, ValueScale scale) {
  for (std::size_t i = pixels.size() / sizeof(float); i-- > 0;) {
    std::uint16_t stored = 0;
    std::memcpy(&stored, &pixels[i * sizeof(stored)], sizeof(stored));
    const float value = half ? halfToFloat(stored) : scale.offset + scale.step * stored;
    std::memcpy(&pixels[i * sizeof(value)], &value, sizeof(value));
  }
}

class LayoutSource : public Source {
 public:
  LayoutSource(Layout layout, std::filesystem::path name)
      : layout_(std::move(layout)), name_(std::move(name)) {
    idleDecoders_.emplace_back(layout_.pages.front().file, openDecoder(layout_.pages.front().file));
  }

  const StackInfo& info() const override { return layout_.info; }
  const Contents& contents() const { return layout_.contents; }

  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override {
    if (box.empty()) {
      return;
    }
    const std::int64_t planeBytes = box.extent.x * box.extent.y * sampleBytes(info().type);
    if (!contains(info(), frame, box) || std::ssize(voxels) < planeBytes * box.extent.z) {
      throw std::logic_error("A region was read that does not fit the stack or its buffer.");
    }
    for (std::int64_t z = 0; z < box.extent.z; ++z) {
      readPlane(planeIndex(layout_.axes, frame, box.origin.z + z), box,
                voxels.subspan(z * planeBytes, planeBytes));
    }
  }

 private:
  using Decoder = std::pair<std::size_t, std::unique_ptr<PageDecoder>>;

  void readPlane(std::int64_t plane, const Box& box, std::span<std::byte> pixels) const {
    const PageFormat& format = layout_.format;
    const Page& page = layout_.pages[plane / format.samples];
    const DataFile& file = layout_.files[page.file];
    const bool narrow = format.type != info().type;
    try {
      std::unique_ptr<PageDecoder> decoder = takeDecoder(page.file);
      decoder->read(page, format, plane % format.samples, box,
                    pixels.first(pixels.size() / (narrow ? 2 : 1)));
      giveBack({page.file, std::move(decoder)});
    } catch (const BadFile& problem) {
      throw problem.naming(layout_.files.size() > 1 ? file.path : name_);
    }
    if (narrow) {
      widen(pixels, format.half, file.scale.value_or(ValueScale()));
    }
  }

  std::unique_ptr<PageDecoder> openDecoder(std::size_t index) const {
    const DataFile& file = layout_.files[index];
    auto decoder = std::make_unique<PageDecoder>(file.path);
    if (decoder->file().size() != file.size || decoder->file().modified() != file.modified) {
      throw BadFile("the file has changed since it was opened. Open it again.");
    }
    return decoder;
  }

  /// A decoder serves one thread at a time, so there are as many as read at once.
  std::unique_ptr<PageDecoder> takeDecoder(std::size_t file) const {
    std::unique_lock lock(mutex_);
    const auto idle = std::ranges::find(idleDecoders_, file, &Decoder::first);
    if (idle == idleDecoders_.end()) {
      lock.unlock();
      return openDecoder(file);
    }
    std::unique_ptr<PageDecoder> decoder = std::move(idle->second);
    idleDecoders_.erase(idle);
    return decoder;
  }

  void giveBack(Decoder decoder) const {
    constexpr std::size_t kMostOpenFiles = 64;
    const std::scoped_lock lock(mutex_);
    if (idleDecoders_.size() == kMostOpenFiles) {
      idleDecoders_.erase(idleDecoders_.begin());
    }
    idleDecoders_.push_back(std::move(decoder));
  }

  const Layout layout_;
  std::filesystem::path name_;
  mutable std::mutex mutex_;
  mutable std::vector<Decoder> idleDecoders_;
};

}  // namespace

std::unique_ptr<Source> openLayout(Layout layout, const Reading& reading,
                                   const std::filesystem::path& name) {
  if (reading.axes.empty()) {
    voiceDoubts(layout);
  } else {
    layout.axes = reshapeAxes(layout.axes, reading.axes);
    layout.note(fmt::format("The planes were read as {}, as asked.", describeAxes(layout.axes)));
  }
  deriveShapeAndType(layout);
  cleanTexts(layout);
  noteChoices(layout, reading);
  return std::make_unique<LayoutSource>(std::move(layout), name);
}

const Contents& contentsOf(const Source& source) {
  static const Contents kNone;
  const auto* opened = dynamic_cast<const LayoutSource*>(&source);
  return opened != nullptr ? opened->contents() : kNone;
}

bool includesFile(const Contents& contents, const std::filesystem::path& file) {
  std::error_code absent;
  return std::filesystem::exists(file, absent) &&
         std::ranges::any_of(contents.files, [&](const std::filesystem::path& member) {
           return std::filesystem::equivalent(member, file, absent);
         });
}

}  // namespace limpid
