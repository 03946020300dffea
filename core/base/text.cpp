#include "core/base/text.h"

#include <fmt/format.h>

#include <array>

namespace limpid {

std::string formatBytes(std::int64_t bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) {
    amount /= 1024;
  }
  return fmt::format("{:.{}f} {}", amount, unit > 0 && amount < 100 ? 1 : 0, kUnits.at(unit));
}

std::string formatSeconds(double seconds) {
  return seconds < 100    ? fmt::format("{:.1f} s", seconds)
         : seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                          : fmt::format("{:.1f} h", seconds / 3600);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string pathToText(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

std::filesystem::path textToPath(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

std::string quotePath(const std::filesystem::path& path) {
  return '"' + pathToText(path) + '"';
}

}  // namespace limpid
