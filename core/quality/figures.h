#pragma once

// Pictures and graphs, in a form that both the window and the HTML file draw from.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/image/volume.h"
#include "core/io/picture_file.h"

namespace limpid {

struct Figure {
  std::string caption;
  RgbImage image;
  double aspect = 1;  ///< Its true width over its true height.
};

/// The same volume seen along Z and along Y.
struct Views {
  Figure top;
  Figure side;
};

struct Graph {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  std::string xLabel;
  std::string caption;
  std::vector<Series> series;    ///< The one that matters most comes first.
  std::optional<double> marker;  ///< An x to point out.
};

/// Maximum projections of `box`, from `black` up to nearly the brightest pixel.
Views projectionViews(const Volume& volume, const Box& box, double black, Vector3 voxelSides,
                      const std::string& name);

/// Slices through `at` of a float volume in standard deviations: blue at -4, red at 4.
Views deviationViews(const Volume& deviations, Index3 at, Vector3 voxelSides,
                     const std::string& name);

}  // namespace limpid
