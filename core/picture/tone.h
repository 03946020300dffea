#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/io/picture_file.h"
#include "core/picture/histogram.h"

namespace limpid {

enum class ColourMap { Grey, Green, Magenta, Cyan, Yellow, Red, Blue, Fire, Ocean, Signed };

/// The maps that a channel may have, in the order of the enumerators.
inline constexpr std::array kColourMapNames{"Grey", "Green", "Magenta", "Cyan", "Yellow",
                                            "Red",  "Blue",  "Fire",    "Ocean"};

/// `level` runs from 0 to 1.
Rgb colourAt(ColourMap map, double level);

/// How values become colours. The values themselves are never changed.
struct Tone {
  Limits limits;
  double gamma = 1;
  ColourMap map = ColourMap::Grey;

  bool operator==(const Tone&) const = default;
};

/// Where `value` lies between the limits, as one of `levels` steps. NaN counts as darkest.
class Quantiser {
 public:
  Quantiser(Limits limits, int levels)
      : low_(limits.low), top_(levels - 1), gain_(top_ / (limits.high - limits.low)) {}

  int operator()(double value) const {
    return static_cast<int>(std::min(top_, std::max(0.0, (value - low_) * gain_ + 0.5)));
  }

 private:
  double low_;
  double top_;
  double gain_;
};

/// The colours of channels add up.
inline void addLight(Rgb& pixel, Rgb colour) {
  for (std::size_t i = 0; i < pixel.size(); ++i) {
    pixel[i] = std::min(pixel[i] + colour[i], 255);
  }
}

class ToneTable {
 public:
  explicit ToneTable(const Tone& tone);

  Rgb operator()(double value) const { return colours_[quantiser_(value)]; }

 private:
  static constexpr int kLevels = 1024;
  Quantiser quantiser_;
  std::array<Rgb, kLevels> colours_{};
};

}  // namespace limpid
