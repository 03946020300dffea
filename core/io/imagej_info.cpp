#include "core/io/imagej_info.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

namespace limpid {
namespace {

constexpr std::uint32_t kSignature = 0x494A494A;    // "IJIJ"
constexpr std::uint32_t kInfoKind = 0x696E666F;     // "info", in UTF-16
constexpr std::uint32_t kExactTextKind = 0x4C6D70;  // "Lmp"; ImageJ leaves three letters to others

bool isAscii(char16_t letter) {
  return letter < 128;
}

std::string findBlock(const TiffDirectory& directory, std::uint32_t wanted) {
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
    if (word(blocks, kind) == wanted && start <= blocks.size()) {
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

ImageJInfo encodeImageJInfo(const std::string& provenance) {
  const bool ascii = std::ranges::all_of(provenance, isAscii);
  const std::string shown =
      ascii ? provenance : nlohmann::ordered_json::parse(provenance).dump(2, ' ', true);
  std::string wide;
  for (const char letter : shown) {
    wide += bytesOf<char16_t>(letter);
  }
  const auto one = bytesOf<std::uint32_t>(1);
  std::vector<std::string> blocks{bytesOf(kSignature) + bytesOf(kInfoKind) + one, wide};
  if (!ascii) {
    blocks.front() += bytesOf(kExactTextKind) + one;
    blocks.push_back(provenance);
  }
  ImageJInfo info;
  for (const std::string& block : blocks) {
    info.blockSizes += bytesOf<std::uint32_t>(block.size());
    info.blocks += block;
  }
  return info;
}

std::string readProvenance(const TiffDirectory& directory) {
  std::string text = findBlock(directory, kExactTextKind);
  if (text.empty()) {
    const std::string wide = findBlock(directory, kInfoKind);
    for (std::size_t i = 0; i < wide.size(); i += 2) {
      const char16_t letter = directory.number(std::string_view(wide).substr(i, 2));
      if (!isAscii(letter)) {
        return {};
      }
      text += static_cast<char>(letter);
    }
  }
  return isProvenance(text) ? text : "";
}

}  // namespace limpid
