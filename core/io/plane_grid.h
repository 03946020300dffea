#pragma once

// For data sets in which each plane or file says where it belongs.

#include <map>

#include "core/io/axes.h"

namespace limpid {

/// Only the order of the numbers matters.
struct GridPlace {
  std::int64_t time = 0;
  std::int64_t z = 0;
  std::int64_t channel = 0;

  auto operator<=>(const GridPlace&) const = default;
};

/// The index of what lies at each place.
using PlaneGrid = std::map<GridPlace, std::size_t>;

/// The axes along which the grid runs. An acquisition that was stopped loses its unfinished last
/// time point, with a warning. Throws BadFile, ending in `remedy`, for any other gap.
PlaneAxes completeGrid(PlaneGrid& grid, std::vector<Note>& notes, std::string_view remedy);

}  // namespace limpid
