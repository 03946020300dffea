#include "core/io/unread_formats.h"

#include <tiff.h>

#include <fmt/format.h>

#include <map>

#include "core/base/text.h"
#include "core/io/units.h"

namespace limpid {
namespace {

[[noreturn]] void refuse(std::string_view format) {
  throw BadFile::unsupported(
      fmt::format("it is in the {} format, which Limpid does not read yet", format));
}

}  // namespace

void refuseKnownExtension(const std::filesystem::path& path) {
  static const std::map<std::string, std::string_view> kFormats{
      {".czi", "Zeiss CZI"},   {".dv", "DeltaVision"},  {".ics", "ICS"},
      {".ims", "Imaris"},      {".lif", "Leica LIF"},   {".mrc", "MRC"},
      {".nd", "MetaMorph ND"}, {".nd2", "Nikon ND2"},   {".oib", "Olympus OIB"},
      {".oif", "Olympus OIF"}, {".oir", "Olympus OIR"}, {".ome", "multi-file OME-TIFF"},
      {".r3d", "DeltaVision"}, {".vsi", "Olympus VSI"}, {".zarr", "Zarr"}};
  const auto format = kFormats.find(toLowerCase(pathToText(path.extension())));
  if (std::error_code ignored; format != kFormats.end() && std::filesystem::exists(path, ignored)) {
    refuse(format->second);
  }
}

void refuseMakersTiff(const TiffDirectory& first) {
  static const std::map<std::uint16_t, std::string_view> kPrivateTags{
      {33629, "MetaMorph STK"}, {34361, "Olympus FluoView"}, {34412, "Zeiss LSM"}};
  for (const auto& [tag, format] : kPrivateTags) {
    if (first.has(tag)) {
      refuse(format);
    }
  }
  const std::string description = first.text(TIFFTAG_IMAGEDESCRIPTION);
  // Micro-Manager's other formats carry OME or ImageJ metadata as well.
  constexpr std::uint16_t kMicroManagerTag = 51123;
  if (first.has(kMicroManagerTag) && description.empty() && first.next()) {
    refuse("Micro-Manager NDTiff");
  }
  if (first.text(TIFFTAG_SOFTWARE).starts_with("SI.") || description.starts_with("state.") ||
      description.starts_with("scanimage.")) {
    refuse("ScanImage");
  }
}

}  // namespace limpid
