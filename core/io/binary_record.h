#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>

#include "core/io/input_file.h"

namespace limpid {

/// A block of a binary header. Throws BadFile for a field that lies beyond its end.
class BinaryRecord {
 public:
  explicit BinaryRecord(std::string bytes, bool bigEndian = false)
      : bytes_(std::move(bytes)), bigEndian_(bigEndian) {}

  std::uint64_t size() const { return bytes_.size(); }
  bool bigEndian() const { return bigEndian_; }

  std::string_view bytes(std::uint64_t offset, std::uint64_t count) const {
    if (offset > size() || count > size() - offset) {
      throw BadFile::damaged("a block of its metadata is too short");
    }
    return std::string_view(bytes_).substr(offset, count);
  }

  template <class T = std::uint32_t>
  T at(std::uint64_t offset) const {
    std::array<char, sizeof(T)> field{};
    std::copy_n(bytes(offset, sizeof(T)).begin(), sizeof(T), field.begin());
    if (bigEndian_ != (std::endian::native == std::endian::big)) {
      std::ranges::reverse(field);
    }
    return std::bit_cast<T>(field);
  }

 private:
  std::string bytes_;
  bool bigEndian_;
};

}  // namespace limpid
