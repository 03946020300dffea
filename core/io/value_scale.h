#pragma once

namespace limpid {

/// How values were fitted into 16 bits: value = offset + step * stored.
struct ValueScale {
  double offset = 0;
  double step = 1;

  bool operator==(const ValueScale&) const = default;
};

}  // namespace limpid
