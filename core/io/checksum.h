#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace limpid {

/// CRC-32, on several threads.
std::uint32_t checksumOf(std::span<const std::byte> bytes);

}  // namespace limpid
