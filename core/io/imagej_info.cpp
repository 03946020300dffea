#include "core/io/imagej_info.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace limpid {
namespace {

constexpr std::uint32_t kSignature = 0x494A494A;  // "IJIJ"
constexpr std::uint32_t kInfoKind = 0x696E666F;   // "info"

/// UTF-16 in the file's byte order.
std::string findInfoBlock(const TiffDirectory& directory) {
  const std::string sizes = directory.bytes(kImageJBlockSizesTag);
  const std::string blocks = directory.bytes(kImageJBlocksTag);
  const auto word = [&](std::string_view bytes, std::uint64_t index) {
    return directory.number(bytes.substr(std::min<std::uint64_t>(4 * index, bytes.size()), 4));
  };
  if (word(blocks, 0) != kSignature) {
    return {};
  }
  std::uint64_t start = word(sizes, 0);
  std::uint64_t block = 1;
  for (std::uint64_t kind = 1; 4 * kind < std::min(word(sizes, 0), blocks.size()); kind += 2) {
    if (word(blocks, kind) == kInfoKind && start <= blocks.size()) {
      return blocks.substr(start, word(sizes, block));
    }
    const std::uint64_t end = std::min(block + word(blocks, kind + 1), sizes.size() / 4);
    for (; block < end; ++block) {
      start += word(sizes, block);
    }
  }
  return {};
}

bool isProvenance(std::string_view text) {
  const std::size_t key = text.find('"');
  return key != std::string_view::npos && text.substr(key).starts_with("\"limpid\"") &&
         text[text.find_first_not_of(" \t\r\n")] == '{' && nlohmann::json::accept(text);
}

}  // namespace

// Paths are the standard library's one way between UTF-8 and UTF-16 that is not deprecated.

ImageJInfo encodeImageJInfo(const std::string& text) {
  const std::array<std::uint32_t, 3> kinds{kSignature, kInfoKind, 1};
  const std::u16string wide = textToPath(text).u16string();
  const std::uint32_t textBytes = wide.size() * sizeof(char16_t);
  ImageJInfo info{.blockSizes = {sizeof(kinds), textBytes}};
  info.blocks.append(reinterpret_cast<const char*>(kinds.data()), sizeof(kinds));
  info.blocks.append(reinterpret_cast<const char*>(wide.data()), textBytes);
  return info;
}

std::string readProvenance(const TiffDirectory& directory) {
  const std::string block = findInfoBlock(directory);
  std::u16string wide(block.size() / 2, u'\0');
  for (std::size_t i = 0; i < wide.size(); ++i) {
    wide[i] = directory.number(std::string_view(block).substr(2 * i, 2));
  }
  try {
    const std::string text = pathToText(wide);
    return isProvenance(text) ? text : "";
  } catch (const std::filesystem::filesystem_error&) {
    return {};  // Not valid UTF-16, so not ours.
  }
}

}  // namespace limpid
