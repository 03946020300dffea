#include "core/io/plane_grid.h"

#include <fmt/format.h>

#include <set>

#include "core/io/input_file.h"

namespace limpid {
namespace {

std::vector<std::int64_t> valuesOf(const PlaneGrid& grid, std::int64_t GridPlace::* part) {
  std::set<std::int64_t> values;
  for (const auto& [place, index] : grid) {
    values.insert(place.*part);
  }
  return {values.begin(), values.end()};
}

}  // namespace

PlaneAxes completeGrid(PlaneGrid& grid, std::vector<Note>& notes, std::string_view remedy) {
  const auto channels = valuesOf(grid, &GridPlace::channel);
  const auto depths = valuesOf(grid, &GridPlace::z);
  const auto times = valuesOf(grid, &GridPlace::time);
  PlaneAxes axes{{'C', std::ssize(channels)}, {'Z', std::ssize(depths)}, {'T', std::ssize(times)}};
  const std::size_t planes = planeCount(axes);
  auto present = grid.begin();
  for (std::size_t plane = 0; plane < planes; ++plane, ++present) {
    const std::size_t c = plane % channels.size();
    const std::size_t z = plane / channels.size() % depths.size();
    const std::size_t t = plane / channels.size() / depths.size();
    if (present != grid.end() && present->first == GridPlace{times[t], depths[z], channels[c]}) {
      continue;
    }
    if (t == 0 || t + 1 < times.size()) {
      throw BadFile(
          fmt::format("it seems to have {}, but time point {}, Z plane {}, channel {} is "
                      "missing. {}",
                      describeAxes(axes), t + 1, z + 1, c + 1, remedy));
    }
    std::erase_if(grid, [&](const auto& entry) { return entry.first.time == times.back(); });
    notes.push_back({.text = fmt::format("Time point {} is not complete, and was left out.", t + 1),
                     .warning = true});
    --axes.back().length;
    break;
  }
  return axes;
}

}  // namespace limpid
