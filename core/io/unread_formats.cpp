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
      {".czi", "Zeiss CZI"},   {".ics", "ICS"},         {".ims", "Imaris"},
      {".lif", "Leica LIF"},   {".nd", "MetaMorph ND"}, {".nd2", "Nikon ND2"},
      {".oib", "Olympus OIB"}, {".oif", "Olympus OIF"}, {".oir", "Olympus OIR"},
      {".vsi", "Olympus VSI"}};
  const auto format = kFormats.find(toLowerCase(pathToText(path.extension())));
  if (std::error_code ignored; format != kFormats.end() && std::filesystem::exists(path, ignored)) {
    refuse(format->second);
  }
}

void refuseKnownSignature(InputFile& file) {
  using namespace std::string_view_literals;
  const std::string start = file.start(16);
  if (start.starts_with("ZISRAWFILE")) {
    refuse("Zeiss CZI");
  }
  if (start.starts_with("\xDA\xCE\xBE\x0A")) {
    refuse("Nikon ND2");
  }
  if (start.starts_with("\x70\0\0\0"sv) && start.size() > 8 && start[8] == '*') {
    refuse("Leica LIF");
  }
}

void refuseMakersTiff(const TiffDirectory& first) {
  constexpr std::uint16_t kFluoViewTag = 34361;
  if (first.has(kFluoViewTag)) {
    refuse("Olympus FluoView");
  }
  const std::string description = first.text(TIFFTAG_IMAGEDESCRIPTION);
  if (first.text(TIFFTAG_SOFTWARE).starts_with("SI.") || description.starts_with("state.") ||
      description.starts_with("scanimage.")) {
    refuse("ScanImage");
  }
}

}  // namespace limpid
