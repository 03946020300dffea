#include "core/picture/tone.h"

#include <cmath>
#include <vector>

namespace limpid {
namespace {

/// Evenly spaced colours of each map, in the order of the enumerators.
const std::vector<std::vector<Rgb>> kStops{
    {{0, 0, 0}, {255, 255, 255}},
    {{0, 0, 0}, {0, 255, 0}},
    {{0, 0, 0}, {255, 0, 255}},
    {{0, 0, 0}, {0, 255, 255}},
    {{0, 0, 0}, {255, 255, 0}},
    {{0, 0, 0}, {255, 0, 0}},
    {{0, 0, 0}, {0, 0, 255}},
    {{0, 0, 0}, {70, 10, 120}, {190, 45, 85}, {250, 130, 15}, {252, 215, 70}, {255, 255, 255}},
    {{0, 0, 0}, {15, 45, 120}, {10, 130, 170}, {110, 215, 200}, {255, 255, 255}},
    {{70, 160, 255}, {0, 0, 0}, {255, 85, 55}}};

}  // namespace

Rgb colourAt(ColourMap map, double level) {
  const std::vector<Rgb>& stops = kStops[static_cast<std::size_t>(map)];
  const double place = level * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Rgb colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    colour[i] = std::lround(std::lerp(stops[below][i], stops[below + 1][i], place - below));
  }
  return colour;
}

ToneTable::ToneTable(const Tone& tone) : quantiser_(tone.limits, kLevels) {
  for (int level = 0; level < kLevels; ++level) {
    colours_[level] = colourAt(tone.map, std::pow(level / (kLevels - 1.0), tone.gamma));
  }
}

}  // namespace limpid
