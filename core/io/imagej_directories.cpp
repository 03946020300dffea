#include "core/io/imagej_directories.h"

#include <tiffio.h>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/io/imagej_info.h"

namespace limpid {
namespace {

struct Field {
  TIFFDataType type;
  std::string bytes;
};
using Fields = std::map<std::uint16_t, Field>;

Field shortField(std::uint16_t value) {
  return {TIFF_SHORT, bytesOf(value)};
}

Field longField(std::uint32_t value) {
  return {TIFF_LONG, bytesOf(value)};
}

/// Pixels a micrometre, over a power of ten so that a size such as 0.065 comes back exactly.
Field resolutionField(double micrometres) {
  double scale = 1e9;
  while (scale > 1 && micrometres * scale > 2e9) {
    scale /= 10;
  }
  const double pixel = std::clamp(std::round(micrometres * scale), 1.0, 2e9);
  return {TIFF_RATIONAL, bytesOf<std::uint32_t>(scale) + bytesOf<std::uint32_t>(pixel)};
}

std::uint16_t sampleFormatOf(SampleType type) {
  return visitSampleType(type, []<class T>(T) {
    return std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP
           : std::is_signed_v<T>       ? SAMPLEFORMAT_INT
                                       : SAMPLEFORMAT_UINT;
  });
}

std::string describe(const StackInfo& info) {
  std::string text = fmt::format(
      "ImageJ=1.11a\nimages={}\nchannels={}\nslices={}\nframes={}\nhyperstack=true\nloop=false\n",
      info.frameCount() * info.extent.z, info.channels, info.extent.z, info.timePoints);
  if (info.channels > 1) {
    text += "mode=composite\n";
  }
  if (info.voxelSize != VoxelSize{}) {
    text += "unit=micron\n";
  }
  if (info.voxelSize.z) {
    text += fmt::format("spacing={}\n", *info.voxelSize.z);
  }
  if (info.secondsPerTimePoint) {
    text += fmt::format("finterval={}\n", *info.secondsPerTimePoint);
  }
  return text;
}

Fields pageFields(const StackInfo& info) {
  Fields fields{{TIFFTAG_IMAGEWIDTH, longField(info.extent.x)},
                {TIFFTAG_IMAGELENGTH, longField(info.extent.y)},
                {TIFFTAG_BITSPERSAMPLE, shortField(8 * sampleBytes(info.type))},
                {TIFFTAG_COMPRESSION, shortField(COMPRESSION_NONE)},
                {TIFFTAG_PHOTOMETRIC, shortField(PHOTOMETRIC_MINISBLACK)},
                {TIFFTAG_SAMPLESPERPIXEL, shortField(1)},
                {TIFFTAG_ROWSPERSTRIP, longField(info.extent.y)},
                {TIFFTAG_STRIPBYTECOUNTS, longField(info.frameBytes() / info.extent.z)},
                {TIFFTAG_RESOLUTIONUNIT, shortField(RESUNIT_NONE)},
                {TIFFTAG_SAMPLEFORMAT, shortField(sampleFormatOf(info.type))}};
  if (info.voxelSize.x) {
    fields[TIFFTAG_XRESOLUTION] = resolutionField(*info.voxelSize.x);
  }
  if (info.voxelSize.y) {
    fields[TIFFTAG_YRESOLUTION] = resolutionField(*info.voxelSize.y);
  }
  return fields;
}

Fields firstPageFields(const StackInfo& info) {
  Fields fields = pageFields(info);
  fields[TIFFTAG_IMAGEDESCRIPTION] = {TIFF_ASCII, describe(info) + '\0'};
  if (!info.provenance.empty()) {
    const ImageJInfo text = encodeImageJInfo(info.provenance);
    fields[kImageJBlockSizesTag] = {TIFF_LONG, text.blockSizes};
    fields[kImageJBlocksTag] = {TIFF_BYTE, text.blocks};
  }
  return fields;
}

/// The table, then the values too long for it. The next directory follows at once.
std::string encodeDirectory(const Fields& fields, std::int64_t offset, bool last) {
  const std::int64_t valuesOffset = offset + 2 + 12 * std::ssize(fields) + 4;
  std::string table = bytesOf<std::uint16_t>(fields.size());
  std::string values;
  for (const auto& [tag, field] : fields) {
    const std::size_t size = field.bytes.size();
    table += bytesOf(tag) + bytesOf<std::uint16_t>(field.type) +
             bytesOf<std::uint32_t>(size / TIFFDataWidth(field.type));
    if (size <= 4) {
      table += field.bytes + std::string(4 - size, '\0');
    } else {
      table += bytesOf<std::uint32_t>(valuesOffset + values.size());
      values += field.bytes + std::string(size % 2, '\0');
    }
  }
  return table + bytesOf<std::uint32_t>(last ? 0 : valuesOffset + values.size()) + values;
}

}  // namespace

std::string encodeTiffHeader(const ImageJPlacement& placement) {
  return (std::endian::native == std::endian::little ? "II" : "MM") +
         bytesOf<std::uint16_t>(TIFF_VERSION_CLASSIC) +
         bytesOf<std::uint32_t>(placement.directories);
}

std::string encodeImageJDirectories(const StackInfo& info, const ImageJPlacement& placement) {
  const std::int64_t planeBytes = info.frameBytes() / info.extent.z;
  std::string bytes;
  for (std::int64_t page = 0; page < placement.directoryCount; ++page) {
    Fields fields = page == 0 ? firstPageFields(info) : pageFields(info);
    fields[TIFFTAG_STRIPOFFSETS] = longField(placement.voxels + page * planeBytes);
    bytes += encodeDirectory(fields, placement.directories + std::ssize(bytes),
                             page + 1 == placement.directoryCount);
  }
  return bytes;
}

}  // namespace limpid
