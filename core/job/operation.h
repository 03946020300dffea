#pragma once

// The steps that a recipe runs before and after the solve. docs/steps.md describes them.

#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "core/geometry/affine.h"
#include "core/ops/choices.h"

namespace limpid {

/// How the PSF was recorded.
enum class PsfGeometry {
  Straight,  ///< Along the axis of the detection objective.
  Sheared    ///< Scanned as the stack was.
};

namespace step {

/// A stack's volumes, or its planes, taken one by one.
enum class Series { TimePoints, Planes, Channels };

struct ResidualCharge {
  std::filesystem::path calibration;

  bool operator==(const ResidualCharge&) const = default;
};

struct Shading {
  std::filesystem::path dark;
  std::filesystem::path flat;
  double offset = 0;       ///< Stands in for a dark frame.
  bool keepLevel = false;  ///< Leaves the dark frame's mean, as an even background.

  bool operator==(const Shading&) const = default;
};

struct HotPixels {
  double threshold = 6;

  bool operator==(const HotPixels&) const = default;
};

struct Crop {
  std::optional<Box> box;  ///< Otherwise everything.

  bool operator==(const Crop&) const = default;
};

struct Bleaching {
  bool operator==(const Bleaching&) const = default;
};

struct Deskew {
  double angle = 30;
  int axis = 0;
  bool rotate = false;
  Interpolation interpolation = Interpolation::Linear;

  bool operator==(const Deskew&) const = default;
};

struct Transform {
  std::vector<Affine> matrices{Affine()};
  Series each = Series::TimePoints;  ///< What several matrices stand for.
  Interpolation interpolation = Interpolation::Linear;
  Edges edges = Edges::Zero;
  bool fit = false;  ///< Moves and sizes the output to hold all of the input.

  bool operator==(const Transform&) const = default;
};

struct Register {
  std::filesystem::path reference;
  int channel = 1;  ///< The one that is measured, from 1.
  Interpolation interpolation = Interpolation::Linear;

  bool operator==(const Register&) const = default;
};

struct Drift {
  enum class Against { First, Previous };

  int channel = 1;  ///< The one that is measured, from 1.
  Against against = Against::First;
  Interpolation interpolation = Interpolation::Linear;

  bool operator==(const Drift&) const = default;
};

struct AlignChannels {
  int channel = 1;  ///< The one that stays, from 1.
  Interpolation interpolation = Interpolation::Linear;

  bool operator==(const AlignChannels&) const = default;
};

struct Average {
  Series over = Series::TimePoints;
  std::vector<double> weights;  ///< None, or one for each.
  bool sum = false;
  bool align = false;

  bool operator==(const Average&) const = default;
};

struct Gaussian {
  Vector3 sigma{0.1, 0.1, 0.1};  ///< Micrometres.
  Edges edges = Edges::Mirror;

  bool operator==(const Gaussian&) const = default;
};

struct Convolve {
  Triple<std::vector<double>> kernels;  ///< An empty one leaves its axis alone.
  Edges edges = Edges::Mirror;

  bool operator==(const Convolve&) const = default;
};

struct Project {
  int axis = 2;
  Projection kind = Projection::Maximum;

  bool operator==(const Project&) const = default;
};

}  // namespace step

/// In the order in which they usually run.
using Step =
    std::variant<step::ResidualCharge, step::Shading, step::HotPixels, step::Crop, step::Bleaching,
                 step::Deskew, step::Transform, step::Register, step::Drift, step::AlignChannels,
                 step::Average, step::Gaussian, step::Convolve, step::Project>;
using Steps = std::vector<Step>;

}  // namespace limpid
