#include "core/io/value_range.h"

#include <algorithm>
#include <cmath>

namespace limpid {
namespace {

constexpr double kTop = 65535;

}  // namespace

bool ValueRange::include(const Volume& part) {
  return part.visit([this](auto voxels) {
    for (const double value : voxels) {
      least_ = std::min(least_, value);
      most_ = std::max(most_, value);
      whole_ = whole_ && value == std::floor(value);
    }
    return std::ranges::all_of(voxels, [](auto value) { return isFiniteSample(value); });
  });
}

void ValueRange::include(const ValueRange& other) {
  least_ = std::min(least_, other.least_);
  most_ = std::max(most_, other.most_);
  whole_ = whole_ && other.whole_;
}

std::optional<ValueScale> ValueRange::scale() const {
  const double span = most_ - least_;
  const ValueScale scale{least_, whole_ && span <= kTop ? 1 : span / kTop};
  return scale == ValueScale() ? std::nullopt : std::optional(scale);
}

Volume toUInt16(const Volume& volume, ValueScale scale) {
  Volume stored(volume.extent(), SampleType::UInt16);
  volume.visit([&](auto voxels) {
    std::ranges::transform(voxels, stored.voxels<std::uint16_t>().begin(), [&](double value) {
      return static_cast<std::uint16_t>(std::rint((value - scale.offset) / scale.step));
    });
  });
  return stored;
}

}  // namespace limpid
