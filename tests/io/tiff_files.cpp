#include "tests/io/tiff_files.h"

#include <fmt/format.h>

#include <cstring>

#include "core/base/text.h"

namespace limpid::test {
namespace {

std::int64_t bitsOf(const TiffSpec& spec) {
  return spec.packedBits > 0 ? spec.packedBits : 8 * sampleBytes(spec.type);
}

int sampleFormatOf(const TiffSpec& spec) {
  const std::string_view name = sampleTypeName(spec.type);
  return name[0] == 'u'   ? SAMPLEFORMAT_UINT
         : name[0] == 'i' ? SAMPLEFORMAT_INT
                          : SAMPLEFORMAT_IEEEFP;
}

void store(const TiffSpec& spec, double value, std::uint8_t* row, std::int64_t index) {
  if (spec.packedBits == 0) {
    visitSampleType(spec.type, [&]<class T>(T) {
      const auto sample = static_cast<T>(value);
      std::memcpy(row + index * sizeof(T), &sample, sizeof(T));
    });
  }
  for (std::int64_t bit = 0; bit < spec.packedBits; ++bit) {
    const std::int64_t position = index * spec.packedBits + bit;
    const unsigned set = static_cast<unsigned>(value) >> (spec.packedBits - 1 - bit) & 1;
    row[position / 8] |= set << (7 - position % 8);
  }
}

/// A strip or tile; its z range is the planes that it interleaves.
std::vector<std::uint8_t> chunkBytes(const TiffSpec& spec, const Box& box) {
  const std::int64_t rowBytes = (box.extent.x * box.extent.z * bitsOf(spec) + 7) / 8;
  std::vector<std::uint8_t> bytes(rowBytes * box.extent.y);
  forEachIndex(box.extent, [&](Index3 at) {
    store(spec, storedValue(spec, box.origin + at), &bytes[at.y * rowBytes],
          at.x * box.extent.z + at.z);
  });
  return bytes;
}

void setFormatTags(TIFF* tiff, const TiffSpec& spec) {
  const auto set = [&](std::uint32_t tag, int value) { TIFFSetField(tiff, tag, value); };
  set(TIFFTAG_IMAGEWIDTH, spec.width);
  set(TIFFTAG_IMAGELENGTH, spec.height);
  set(TIFFTAG_SAMPLESPERPIXEL, spec.samples);
  set(TIFFTAG_BITSPERSAMPLE, bitsOf(spec));
  set(TIFFTAG_SAMPLEFORMAT, sampleFormatOf(spec));
  set(TIFFTAG_PHOTOMETRIC, spec.samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, spec.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, spec.compression);
  if (spec.tileSide > 0) {
    set(TIFFTAG_TILEWIDTH, spec.tileSide);
    set(TIFFTAG_TILELENGTH, spec.tileSide);
  } else {
    set(TIFFTAG_ROWSPERSTRIP, spec.rowsPerStrip);
  }
  if (spec.resolution > 0) {
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, spec.resolution);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, spec.resolution);
  }
}

void writePixels(TIFF* tiff, const TiffSpec& spec, std::int64_t page) {
  const bool tiled = spec.tileSide > 0;
  const Index3 step{tiled ? spec.tileSide : spec.width, tiled ? spec.tileSide : spec.rowsPerStrip,
                    spec.planar ? 1 : spec.samples};
  const Index3 counts{(spec.width + step.x - 1) / step.x, (spec.height + step.y - 1) / step.y,
                      spec.samples / step.z};
  const auto write = TIFFIsCODECConfigured(spec.compression) == 0 ? TIFFWriteRawStrip
                     : tiled                                      ? TIFFWriteEncodedTile
                                                                  : TIFFWriteEncodedStrip;
  forEachIndex(counts, [&](Index3 at) {
    Box box{{at.x * step.x, at.y * step.y, page * spec.samples + at.z}, step};
    box.extent.y = tiled ? step.y : std::min(step.y, spec.height - box.origin.y);
    std::vector<std::uint8_t> bytes = chunkBytes(spec, box);
    if (write(tiff, linearIndex(at, counts), bytes.data(), std::ssize(bytes)) < 0) {
      throw std::runtime_error("libtiff could not write a test file.");
    }
  });
}

}  // namespace

double storedValue(const TiffSpec& spec, Index3 at) {
  const std::int64_t range = std::int64_t{1} << std::min<std::int64_t>(bitsOf(spec), 22);
  const double value = (at.x * 7919 + at.y * 104729 + at.z * 1299709) % range;
  const int format = sampleFormatOf(spec);
  return format == SAMPLEFORMAT_UINT  ? value
         : format == SAMPLEFORMAT_INT ? value - 0.5 * range
                                      : value / 4 - 1000;
}

void writeTiff(const std::filesystem::path& path, const TiffSpec& spec) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(
      TIFFOpen(pathToText(path).c_str(), spec.mode.c_str()), TIFFClose);
  for (std::int64_t page = 0; page < spec.pages; ++page) {
    setFormatTags(tiff.get(), spec);
    if (page == 0 && !spec.description.empty()) {
      TIFFSetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, spec.description.c_str());
    }
    spec.setTags(tiff.get());
    if (std::uint64_t offset = 0; spec.reduced != nullptr) {
      TIFFSetField(tiff.get(), TIFFTAG_SUBIFD, 1, &offset);
    }
    writePixels(tiff.get(), spec, page);
    TIFFWriteDirectory(tiff.get());
    if (spec.reduced != nullptr) {
      setFormatTags(tiff.get(), *spec.reduced);
      writePixels(tiff.get(), *spec.reduced, page);
      TIFFWriteDirectory(tiff.get());
    }
  }
}

bool holdsStoredValues(const Source& source, const TiffSpec& spec, std::optional<Box> box,
                       const PlaneOrder& order) {
  const StackInfo& info = source.info();
  const Box region = box.value_or(wholeBox(info.extent));
  bool equal = info.type == spec.type;
  for (std::int64_t index = 0; index < info.frameCount(); ++index) {
    const Frame frame = info.frameAt(index);
    const Volume volume = readVolume(source, frame, region);
    forEachIndex(region.extent, [&](Index3 at) {
      Index3 stored = region.origin + at;
      stored.z = order ? order(frame, stored.z)
                       : (frame.time * info.extent.z + stored.z) * info.channels + frame.channel;
      equal = equal && volume.valueAt(at) == storedValue(spec, stored);
    });
  }
  return equal;
}

std::string shapeOf(const StackInfo& info) {
  return fmt::format("{} {} {} {} {}", info.timePoints, info.channels, info.extent.z, info.extent.y,
                     info.extent.x);
}

std::string notesOf(const StackInfo& info) {
  std::string text;
  for (const Note& note : info.notes) {
    text += (note.warning ? "warning: " : "note: ") + note.text + '\n';
  }
  return text;
}

std::string errorOfOpening(const std::filesystem::path& path) {
  return errorOf([&] { openStack(path); });
}

}  // namespace limpid::test
