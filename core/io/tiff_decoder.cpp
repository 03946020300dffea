#include "core/io/tiff_decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/base/platform.h"
#include "core/io/stack_limits.h"

namespace limpid {
namespace {

constexpr std::int64_t kMaxChunkBytes = std::int64_t{4} << 30;

std::int64_t divideUp(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

std::int64_t samplesInRow(const PageFormat& format) {
  return format.interleaved ? format.samples : 1;
}

bool isPacked(const PageFormat& format) {
  return format.bits != 8 * sampleBytes(format.type);
}

void checkCodec(std::uint16_t compression) {
  if (TIFFIsCODECConfigured(compression) != 0) {
    return;
  }
  // Codecs that libtiff has no name for.
  static const std::map<std::uint16_t, std::string_view> kNames{
      {22610, "JPEG XR"},   {33003, "JPEG 2000"}, {33004, "JPEG 2000"},
      {33005, "JPEG 2000"}, {34712, "JPEG 2000"}, {34933, "PNG"},
      {34934, "JPEG XR"},   {50002, "JPEG XL"},   {52546, "JPEG XL"}};
  const TIFFCodec* codec = TIFFFindCODEC(compression);
  const std::string_view name = kNames.contains(compression) ? kNames.at(compression)
                                : codec != nullptr           ? codec->name
                                                             : "an unknown codec";
  throw BadFile::unsupported(
      fmt::format("it is compressed with {} (TIFF compression {}), which Limpid cannot decode",
                  name, compression));
}

SampleType sampleTypeOf(std::uint16_t kind, std::int64_t bits) {
  const bool isUnsigned = kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID;
  if (isUnsigned && bits >= 1 && (bits <= 16 || bits == 32)) {
    return bits <= 8 ? SampleType::UInt8 : bits <= 16 ? SampleType::UInt16 : SampleType::UInt32;
  }
  if (kind == SAMPLEFORMAT_INT && (bits == 8 || bits == 16 || bits == 32)) {
    return bits == 8 ? SampleType::Int8 : bits == 16 ? SampleType::Int16 : SampleType::Int32;
  }
  if (kind == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64)) {
    return bits == 32 ? SampleType::Float32 : SampleType::Float64;
  }
  throw BadFile(fmt::format(
      "its samples are {}-bit {} numbers, which Limpid does not read. Save it as 16-bit integers "
      "or 32-bit floats.",
      bits,
      kind == SAMPLEFORMAT_IEEEFP              ? "floating-point"
      : isUnsigned || kind == SAMPLEFORMAT_INT ? "whole"
                                               : "complex"));
}

std::string describe(const PageFormat& format) {
  return fmt::format("{} x {} pixels of {} x {}", format.width, format.height, format.samples,
                     isPacked(format) ? fmt::format("{} bits", format.bits)
                                      : std::string(sampleTypeName(format.type)));
}

/// How the current page is divided into strips or tiles.
struct ChunkGrid {
  ChunkGrid(const TiffHandle& tiff, const PageFormat& format)
      : tiled(TIFFIsTiled(tiff.get()) != 0),
        pageHeight(format.height),
        width(tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : format.width),
        height(tiled ? tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                     : std::min<std::int64_t>(tiff.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                              format.height)) {
    checkPlaneSize(width, height);
    rowBytes = divideUp(width * samplesInRow(format) * format.bits, 8);
    across = divideUp(format.width, width);
    perSample = across * divideUp(format.height, height);
  }

  /// The last strip is short, but tiles reach past the page's edge.
  Box boxOf(std::int64_t chunk) const {
    const Index3 origin{chunk % across * width, chunk % perSample / across * height, 0};
    return {origin, {width, tiled ? height : std::min(height, pageHeight - origin.y), 1}};
  }

  bool tiled;
  std::int64_t pageHeight;
  std::int64_t width;
  std::int64_t height;
  std::int64_t rowBytes = 0;
  std::int64_t across = 0;
  std::int64_t perSample = 0;
};

/// One sample of a rectangle, and the dense array that receives it.
struct Request {
  const PageFormat& format;
  std::int64_t sample;
  Box box;
  std::span<std::byte> pixels;

  std::span<std::byte> bytesOf(const Box& part) const {
    const std::int64_t size = sampleBytes(format.type);
    return pixels.subspan(linearIndex(part.origin - box.origin, box.extent) * size,
                          voxelCount(part.extent) * size);
  }

  /// Whether stored rows that cover exactly `part` can go straight to their place.
  bool takesDirectly(const Box& part) const {
    return !format.interleaved && !isPacked(format) && box.contains(part) &&
           part.extent.x == box.extent.x;
  }
};

/// Packed samples run from the highest bit of each byte to the lowest, in either byte order.
unsigned unpack(const std::byte* row, std::int64_t index, std::int64_t bits) {
  const std::int64_t end = (index + 1) * bits;
  unsigned window = 0;
  for (std::int64_t byte = index * bits / 8; byte < divideUp(end, 8); ++byte) {
    window = window << 8 | std::to_integer<unsigned>(row[byte]);
  }
  return window >> wrapIndex(-end, 8) & ((1U << bits) - 1);
}

/// Copies what is wanted of `held`, whose rows lie `rowBytes` apart in `stored`.
void copyOverlap(const Request& request, const Box& held, const std::byte* stored,
                 std::int64_t rowBytes) {
  const PageFormat& format = request.format;
  const Box part = intersection(held, request.box);
  const std::int64_t step = samplesInRow(format);
  const std::int64_t first = (part.origin.x - held.origin.x) * step + request.sample % step;
  const bool packed = isPacked(format);
  visitSampleType(format.type, [&]<class T>(T) {
    for (std::int64_t y = part.origin.y; y < part.end().y; ++y) {
      const std::byte* row = stored + (y - held.origin.y) * rowBytes;
      std::byte* out = request.bytesOf(sliceOf(part, 1, y)).data();
      if (packed) {
        for (std::int64_t x = 0; x < part.extent.x; ++x) {
          const auto value = static_cast<T>(unpack(row, first + x * step, format.bits));
          std::memcpy(out + x * sizeof(T), &value, sizeof(T));
        }
      } else if (step > 1) {
        for (std::int64_t x = 0; x < part.extent.x; ++x) {
          std::memcpy(out + x * sizeof(T), row + (first + x * step) * sizeof(T), sizeof(T));
        }
      } else {
        std::memcpy(out, row + first * sizeof(T), part.extent.x * sizeof(T));
      }
    }
  });
}

/// libtiff would read whole strips, and a strip is often a whole plane.
void readArray(InputFile& file, std::uint64_t start, const Request& request) {
  constexpr std::int64_t kBandBytes = std::int64_t{256} << 10;
  constexpr std::int64_t kGapWorthASeek = std::int64_t{8} << 10;
  const auto& [format, sample, box, pixels] = request;
  const std::int64_t pixelBytes = samplesInRow(format) * sampleBytes(format.type);
  const std::int64_t rowBytes = format.width * pixelBytes;
  const auto offsetOf = [&](std::int64_t y) {
    const std::int64_t rowsBefore = (format.interleaved ? 0 : sample * format.height) + y;
    return start + rowsBefore * rowBytes + box.origin.x * pixelBytes;
  };
  const std::int64_t gap = rowBytes - box.extent.x * pixelBytes;
  if (gap == 0 && request.takesDirectly(box)) {
    file.read(offsetOf(box.origin.y), pixels);
    return;
  }
  const std::int64_t rows = gap > kGapWorthASeek ? 1 : divideUp(kBandBytes, rowBytes);
  const HostMemory stored = allocateHostMemory(rows * rowBytes - gap);
  for (std::int64_t y = box.origin.y; y < box.end().y; y += rows) {
    const Box band = intersection(box, {{0, y, 0}, {format.width, rows, 1}});
    file.read(offsetOf(y), std::span(stored.get(), band.extent.y * rowBytes - gap));
    copyOverlap(request, band, stored.get(), rowBytes);
  }
}

void readChunks(TiffHandle& tiff, const Request& request) {
  const ChunkGrid grid(tiff, request.format);
  const Box& box = request.box;
  const std::int64_t first = request.format.interleaved ? 0 : request.sample * grid.perSample;
  HostMemory stored;
  for (std::int64_t y = box.origin.y / grid.height; y * grid.height < box.end().y; ++y) {
    for (std::int64_t x = box.origin.x / grid.width; x * grid.width < box.end().x; ++x) {
      const std::int64_t chunk = first + y * grid.across + x;
      const Box held = grid.boxOf(chunk);
      if (request.takesDirectly(held)) {
        tiff.decode(chunk, request.bytesOf(held));
        continue;
      }
      if (!stored) {
        stored = allocateHostMemory(grid.height * grid.rowBytes);
      }
      tiff.decode(chunk, std::span(stored.get(), held.extent.y * grid.rowBytes));
      copyOverlap(request, held, stored.get(), grid.rowBytes);
    }
  }
}

void swapBytes(std::span<std::byte> pixels, SampleType type) {
  const std::int64_t size = sampleBytes(type);
  const tmsize_t count = std::ssize(pixels) / size;
  if (size == 2) {
    TIFFSwabArrayOfShort(reinterpret_cast<std::uint16_t*>(pixels.data()), count);
  } else if (size == 4) {
    TIFFSwabArrayOfLong(reinterpret_cast<std::uint32_t*>(pixels.data()), count);
  } else if (size == 8) {
    TIFFSwabArrayOfLong8(reinterpret_cast<std::uint64_t*>(pixels.data()), count);
  }
}

}  // namespace

PageFormat TiffDecoder::formatOf(std::uint64_t directory) {
  tiff_.select(directory);
  const auto compression = tiff_.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  checkCodec(compression);
  if (tiff_.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    throw BadFile::unsupported("its pages are volumes, which Limpid does not read");
  }
  if (tiff_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR &&
      compression != COMPRESSION_JPEG) {
    throw BadFile::unsupported("its colours are stored as YCbCr, which Limpid does not read");
  }
  PageFormat format{.width = tiff_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                    .height = tiff_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                    .samples = tiff_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                    .bits = tiff_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)};
  checkPlaneSize(format.width, format.height);
  format.type = sampleTypeOf(tiff_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), format.bits);
  format.interleaved =
      format.samples > 1 && tiff_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  return format;
}

void TiffDecoder::select(std::uint64_t directory, const PageFormat& format) {
  if (const PageFormat actual = formatOf(directory); actual != format) {
    throw BadFile(fmt::format(
        "its pages differ in size or type ({}, then {}), so they are not one stack. Save the "
        "stack in a file of its own.",
        describe(format), describe(actual)));
  }
}

TiffPage TiffDecoder::locate(std::uint64_t directory, const PageFormat& format) {
  select(directory, format);
  const ChunkGrid grid(tiff_, format);
  const bool compressed = tiff_.field<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
  const std::uint64_t start = TIFFGetStrileOffset(tiff_.get(), 0);
  bool isArray = !compressed && !grid.tiled && !isPacked(format) &&
                 tiff_.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB;
  std::uint64_t end = start;
  const std::int64_t chunks = grid.perSample * format.samples / samplesInRow(format);
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff_.get(), chunk);
    const std::uint64_t stated = TIFFGetStrileByteCount(tiff_.get(), chunk);
    const std::uint64_t needed = compressed ? stated : grid.boxOf(chunk).extent.y * grid.rowBytes;
    file_.require(offset, needed);
    if (offset == 0 || stated == 0 || stated < needed) {
      throw BadFile::damaged("part of a page was never written");
    }
    isArray = isArray && offset == end;
    end = offset + needed;
  }
  if (!isArray && grid.height * grid.rowBytes > kMaxChunkBytes) {
    throw BadFile::unsupported("it claims strips or tiles larger than the limit of 4 GiB");
  }
  return {directory, isArray ? std::optional(start) : std::nullopt};
}

void TiffDecoder::read(const TiffPage& page, const PageFormat& format, std::int64_t sample,
                       const Box& box, std::span<std::byte> pixels) {
  const Request request{format, sample, sliceOf(box, 2, 0), pixels};
  if (!page.array) {
    select(page.directory, format);
    readChunks(tiff_, request);
    return;
  }
  readArray(file_, *page.array, request);
  if (TIFFIsByteSwapped(tiff_.get()) != 0) {
    swapBytes(pixels, format.type);
  }
}

}  // namespace limpid
