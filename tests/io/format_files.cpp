#include "tests/io/format_files.h"

#include <fmt/format.h>

#include <QtEndian>
#include <utility>

#include "core/base/text.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

const TiffSpec kPlane;
const std::uint32_t kPlaneBytes = 2 * kPlane.width * kPlane.height;

template <class T>
std::string bytesIn(T value, bool bigEndian = false) {
  std::string bytes(sizeof(T), '\0');
  bigEndian ? qToBigEndian(value, bytes.data()) : qToLittleEndian(value, bytes.data());
  return bytes;
}

std::string longs(std::initializer_list<std::int64_t> values) {
  std::string bytes;
  for (const std::int64_t value : values) {
    bytes += bytesIn<std::uint32_t>(value);
  }
  return bytes;
}

void put(std::string& block, std::size_t offset, const std::string& bytes) {
  block.replace(offset, bytes.size(), bytes);
}

std::string planeBytes(std::int64_t plane, bool bigEndian = false) {
  std::string bytes;
  forEachIndex({kPlane.width, kPlane.height, 1}, [&](Index3 at) {
    bytes += bytesIn<std::uint16_t>(storedValue(kPlane, {at.x, at.y, plane}), bigEndian);
  });
  return bytes;
}

/// With horizontal differencing, by way of libtiff.
std::vector<std::string> lzwPlanes(std::int64_t count) {
  const ScratchTiff scratch;
  writeTiff(scratch.path,
            {.pages = count,
             .rowsPerStrip = kPlane.height,
             .compression = COMPRESSION_LZW,
             .setTags = [](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_PREDICTOR, 2); }});
  const std::string file = readBytes(scratch.path);
  std::vector<std::string> planes;
  TIFF* tiff = TIFFOpen(pathToText(scratch.path).c_str(), "r");
  do {
    planes.push_back(file.substr(TIFFGetStrileOffset(tiff, 0), TIFFGetStrileByteCount(tiff, 0)));
  } while (TIFFReadDirectory(tiff) != 0);
  TIFFClose(tiff);
  return planes;
}

class RawTiff {
 public:
  /// Type, count, and the value or its offset.
  using Entries = std::map<std::uint16_t, std::array<std::int64_t, 3>>;

  std::int64_t append(const std::string& block) {
    bytes += block + std::string(block.size() % 2, '\0');
    return bytes.size() - block.size() - block.size() % 2;
  }

  Entries::mapped_type text(const std::string& value) {
    return {TIFF_ASCII, std::ssize(value) + 1, append(value + '\0')};
  }

  /// What `entries` leaves out is that of one plain strip at `pixels`.
  std::int64_t addPage(std::int64_t pixels, Entries entries) {
    entries.insert({{TIFFTAG_IMAGEWIDTH, {TIFF_LONG, 1, kPlane.width}},
                    {TIFFTAG_IMAGELENGTH, {TIFF_LONG, 1, kPlane.height}},
                    {TIFFTAG_BITSPERSAMPLE, {TIFF_SHORT, 1, 16}},
                    {TIFFTAG_PHOTOMETRIC, {TIFF_SHORT, 1, PHOTOMETRIC_MINISBLACK}},
                    {TIFFTAG_STRIPOFFSETS, {TIFF_LONG, 1, pixels}},
                    {TIFFTAG_STRIPBYTECOUNTS, {TIFF_LONG, 1, kPlaneBytes}}});
    std::string table = bytesIn<std::uint16_t>(entries.size());
    for (const auto& [tag, entry] : entries) {
      table += bytesIn(tag) + bytesIn<std::uint16_t>(entry[0]) + longs({entry[1], entry[2]});
    }
    const std::int64_t offset = append(table + longs({0}));
    put(bytes, link_, longs({offset}));
    link_ = bytes.size() - 4;
    return offset;
  }

  std::string bytes{"II*\0\0\0\0\0", 8};

 private:
  std::size_t link_ = 4;
};

std::string lsmScanInformation() {
  const auto block = [](std::int64_t key, const std::string& content) {
    return longs({key, 0, 0}) + content + longs({0xFFFFFFFF, 0, 0});
  };
  const auto text = [](std::int64_t key, const std::string& value) {
    return longs({key, 2, std::ssize(value) + 1}) + value + '\0';
  };
  const auto real = [](std::int64_t key, double value) {
    return longs({key, 5, 8}) + bytesIn(value);
  };
  const auto laser = [&](double line, int on) {
    return block(0x90000000, real(0x90000003, line) + longs({0x90000004, 4, 4, on}));
  };
  const auto track = [&](int on, const std::string& detector, const std::string& lasers) {
    return block(0x40000000,
                 longs({0x40000006, 4, 4, on}) +
                     block(0x60000000, block(0x70000000, text(0x70000014, "Ch2") + detector)) +
                     block(0x80000000, lasers));
  };
  return block(
      0x10000000,
      text(0x10000004, "Plan-Apochromat 63x/1.40 Oil DIC M27") +
          block(0x20000000,
                track(0, real(0x70000009, 99), laser(405, -1)) +
                    track(-1, real(0x70000009, 44) + text(0x70000010, "BP 505-535"),
                          laser(488, -1) + laser(514, 0) + laser(633, -1)) +
                    track(-1, real(0x70000009, 55) + real(0x70000022, 570) + real(0x70000023, 640),
                          laser(561, -1))));
}

std::int64_t appendLsmInfo(RawTiff& tiff, const LsmSpec& spec) {
  const std::string names = longs({7}) + "Ch2-T2" + '\0' + longs({7}) + "Ch2-T3" + '\0';
  std::string info(512, '\0');
  put(info, 0,
      longs({0x0400494C, 512, kPlane.width, kPlane.height, spec.depth, 2, spec.timePoints, 2}));
  put(info, 40, bytesIn(0.125e-6) + bytesIn(0.125e-6) + bytesIn(0.5e-6));
  put(info, 88, longs({6}));
  put(info, 108,
      longs({tiff.append(
          longs({48 + std::ssize(names), 2, 2, 40, 48, 0, 0, 0, 0, 0, 0x00FF00, 0x2000FF}) +
          names)}));
  put(info, 112, bytesIn(1.5) + longs({0, tiff.append(lsmScanInformation())}));
  put(info, 264, longs({spec.positions}));
  return tiff.append(info);
}

const std::string kSummary =
    R"({"z-step_um": -0.25, "Interval_ms": "1500", "ChNames": ["DAPI", "Cy5", "Phase"],)"
    R"( "ChColors": [-16776961, -65536, -1]})";

}  // namespace

std::string stkFile(const StkSpec& spec) {
  RawTiff tiff;
  std::string planes;
  std::string wavelengths;
  for (std::int64_t plane = 0; plane < spec.planes; ++plane) {
    tiff.append(planeBytes(plane));
    planes += longs({spec.nanometresApart, 1000, 2460000, 250 * plane, 2460000, 0});
    wavelengths += longs({spec.wavelengths.at(plane), 1});
  }
  const std::string settings =
      longs({3, 1, 4, tiff.append(longs({16, 100})), 5, tiff.append(longs({17, 100})), 6,
             tiff.append(longs({3}) + "\xB5m" + '\0')});
  tiff.addPage(8, {{TIFFTAG_IMAGEDESCRIPTION, tiff.text("ImageJ=1.48\nimages=4000\nslices=4000")},
                   {33628, {TIFF_LONG, 4, tiff.append(settings)}},
                   {33629, {TIFF_RATIONAL, spec.planes, tiff.append(planes)}},
                   {33630, {TIFF_RATIONAL, spec.planes, tiff.append(wavelengths)}}});
  return tiff.bytes;
}

std::string lsmFile(const LsmSpec& spec) {
  RawTiff tiff;
  const std::int64_t info = appendLsmInfo(tiff, spec);
  const std::int64_t pages = spec.depth * spec.timePoints * spec.positions;
  const auto packed = spec.lzw ? lzwPlanes(2 * pages) : std::vector<std::string>();
  const std::int64_t depths = spec.depthsAtOffset ? tiff.append(longs({0x100010})) : 0x100010;
  for (std::int64_t page = 0; page < pages; ++page) {
    std::string strips;
    for (const std::int64_t plane : {2 * page, 2 * page + 1}) {
      strips += longs({tiff.append(spec.lzw ? packed[plane] : planeBytes(plane))});
    }
    tiff.addPage(0, {{TIFFTAG_BITSPERSAMPLE, {TIFF_SHORT, 2, depths}},
                     {TIFFTAG_COMPRESSION, {TIFF_SHORT, 1, spec.lzw ? 5 : 1}},
                     {TIFFTAG_PHOTOMETRIC, {TIFF_SHORT, 1, PHOTOMETRIC_RGB}},
                     {TIFFTAG_STRIPOFFSETS, {TIFF_LONG, 2, tiff.append(strips)}},
                     {TIFFTAG_SAMPLESPERPIXEL, {TIFF_SHORT, 1, 2}},
                     {TIFFTAG_STRIPBYTECOUNTS,
                      {TIFF_LONG, 2, tiff.append(longs({kPlaneBytes, kPlaneBytes}))}},
                     {TIFFTAG_PLANARCONFIG, {TIFF_SHORT, 1, PLANARCONFIG_SEPARATE}},
                     {TIFFTAG_PREDICTOR, {TIFF_SHORT, 1, spec.lzw ? 2 : 1}},
                     {34412, {TIFF_BYTE, 512, info}}});
    tiff.addPage(8, {{TIFFTAG_SUBFILETYPE, {TIFF_LONG, 1, FILETYPE_REDUCEDIMAGE}},
                     {TIFFTAG_IMAGEWIDTH, {TIFF_LONG, 1, 2}}});
  }
  return tiff.bytes;
}

std::string mrcFile(const MrcSpec& spec) {
  constexpr std::int32_t kSections = 24;
  constexpr std::int32_t kRecordBytes = 4 * (8 + 32);
  std::string file(1024 + kSections * kRecordBytes, '\0');
  const auto set = [&]<class T>(std::size_t offset, std::initializer_list<T> values) {
    for (const T value : values) {
      put(file, std::exchange(offset, offset + sizeof(T)), bytesIn(value, spec.bigEndian));
    }
  };
  set(0, {37, 21, kSections, 6, 0, 0, 0, 37, 21, spec.spaceGroup == 401 ? 6 : kSections});
  set(64, {1, 2, 3});
  set(88, {spec.spaceGroup, kSections * kRecordBytes});
  if (spec.deltaVision) {
    using Shorts = std::initializer_list<std::int16_t>;
    set(40, {0.065F, 0.065F, 0.2F});
    set(96, Shorts{-16224});
    set(128, Shorts{8, 32});
    set(162, Shorts{10612});
    set(180, Shorts{4, spec.sequence});
    set(196, Shorts{2, 435, 528});
    set(1024 + 4 * (8 + 10), {390.0F});
  } else {
    set(40, {37 * 1000.0F, 21 * 1000.0F, kSections * 2500.0F});
    put(file, 208, "MAP ");
  }
  for (std::int64_t section = 0; section < kSections; ++section) {
    file += planeBytes(section, spec.bigEndian);
  }
  return file;
}

std::string microManagerFile(const std::vector<std::array<std::uint32_t, 4>>& pages,
                             std::int64_t firstPlane) {
  RawTiff tiff;
  tiff.append(longs({54773648, 0, 483765892, 0, 99384722, 0, 2355492, std::ssize(kSummary)}) +
              kSummary);
  std::string map = longs({3453623, std::ssize(pages) + 1});
  for (const auto& [channel, slice, frame, position] : pages) {
    const std::int64_t pixels = tiff.append(planeBytes(firstPlane++));
    map += longs({channel, slice, frame, position,
                  tiff.addPage(pixels, {{51123, tiff.text(R"({"PixelSizeUm": 0.108})")}})});
  }
  const std::int64_t offset = tiff.append(map + std::string(20, '\0'));
  put(tiff.bytes, 12, longs({offset}));
  return tiff.bytes;
}

std::string ndTiffFile(const std::vector<std::string>& axes, std::int64_t firstPlane) {
  RawTiff tiff;
  tiff.append(longs({483729, 3, 3, 2355492, 2}) + "{}");
  for (const std::string& page : axes) {
    const std::int64_t pixels = tiff.append(planeBytes(firstPlane++));
    tiff.addPage(pixels, {{51123, tiff.text(R"({"PixelSizeUm": 1, "Axes": )" + page + "}")}});
  }
  return tiff.bytes;
}

std::string metaSeriesDescription(double focus) {
  return fmt::format(
      R"(<MetaData><PlaneInfo><prop id="spatial-calibration-state" value="on"/>
      <prop id="spatial-calibration-x" value="110"/><prop id="spatial-calibration-y" value="110"/>
      <prop id="spatial-calibration-units" value="nm"/><prop id="z-position" value="{}"/>
      <prop id="wavelength" value="525"/><prop id="_IllumSetting_" value="GFP"/>
      <prop id="_MagNA_" value="1.3"/><prop id="_MagRI_" value="1.515"/></PlaneInfo></MetaData>)",
      focus);
}

StackInfo fullyDescribedStack() {
  return {.extent = {9, 5, 3},
          .channels = 2,
          .voxelSize = {0.065, 0.07, 0.3},
          .secondsPerTimePoint = 2.5,
          .provenance = "{\n  \"limpid\": \"<細胞 & \\\"]]>\"\n}\n",
          .channelInfo =
              {{"<核> & \"µ\" 🔬=", {{0, 128, 255}}, Modality::Confocal, 461, 405, 0.4, 44.5},
               {"GFP", {{255, 0, 0}}, Modality::LightSheet, 509.5}},
          .objective = {1.35, 100, "silicone", 1.406, 1.38},
          .origin = {1.3, -0.7, 6}};
}

std::vector<std::string> filesOfEveryKind() {
  std::vector<std::string> files{
      stkFile(),
      lsmFile({.depth = 1}),
      lsmFile({.depth = 1, .timePoints = 1, .lzw = true}),
      mrcFile(),
      mrcFile({.deltaVision = false}),
      microManagerFile({{0, 0, 0, 0}, {1, 0, 0, 0}}),
      ndTiffFile({R"({"z": -1, "channel": "A"})", R"({"z": 0, "channel": "A"})"})};
  const ScratchTiff scratch;
  writeTiff(scratch.path, {.description = metaSeriesDescription(1)});
  files.push_back(readBytes(scratch.path));
  const StackInfo info = fullyDescribedStack();
  for (const char* name : {"a.tif", "a.ome.tif"}) {
    const auto sink = createStack(scratch.folder / name, info, IfExists::Refuse, {true, true});
    for (const std::int64_t channel : {0, 1}) {
      sink->write({0, channel}, {}, randomVolume(info.extent, 1));
    }
    sink->finish(info.provenance);
    files.push_back(readBytes(scratch.folder / name));
  }
  return files;
}

}  // namespace limpid::test
