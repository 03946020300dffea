#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/camera/settings.h"
#include "core/device/formulas/regularisers/kind.h"
#include "core/image/box.h"

namespace limpid {

enum class Acceleration { Momentum, Preconditioned, Biggs, None };

enum class Boundary {
  Open,     ///< The sample goes on outside the stack, and is estimated there too.
  Periodic  ///< Opposite faces of the stack touch.
};

/// What takes the ratio of data to model back to the estimate.
enum class BackProjector { Adjoint, Butterworth, MaskedWiener };

/// One term of the penalty. Total variation is the p-norm with p = 1.
struct Regulariser {
  double p = 1;  ///< Its kind's own parameter, if it has one.
  double weight = 0;
  std::string kind = "pnorm";  ///< The name of one of regulariserKinds().

  bool operator==(const Regulariser&) const = default;
};

std::span<const RegulariserKind> regulariserKinds();

/// Throws UsageError if there is none of that name.
const RegulariserKind& regulariserKind(std::string_view name);

/// Plain momentum takes over after these.
inline constexpr int kPreconditionedIterations = 65;

/// More would take light from faint objects under widefield haze.
inline constexpr double kUsualLift = 0.001;

/// What decides the path that the iterations take.
struct SolverSettings {
  std::optional<Acceleration>
      acceleration;  ///< Auto fills in an empty one, which is otherwise momentum.
  Boundary boundary = Boundary::Open;
  std::vector<Regulariser> regularisers;
  BackProjector backProjector = BackProjector::Adjoint;
  /// No iteration starts from less than this share of the mean light. Auto fills in an empty one.
  std::optional<double> lift;
  int preconditionedIterations = kPreconditionedIterations;  ///< Only short trials change it.

  /// Whether both solve alike.
  bool operator==(const SolverSettings& other) const;
};

/// What is done between the steps before and the steps after.
enum class MethodKind { Deconvolve, Denoise, None };

/// All the settings that one channel is solved with.
struct ChannelSettings {
  MethodKind method = MethodKind::Deconvolve;
  int iterations = 20;
  SolverSettings solver;
  double denoiseStep = 0.05;  ///< Each iteration's change, as a share of the noise.
  bool scaleToWholePsf = true;
  CameraSettings camera;
  VoxelSize voxelSize;

  bool deconvolves() const { return method == MethodKind::Deconvolve; }
  bool isLeftAlone() const { return method == MethodKind::None; }
  bool operator==(const ChannelSettings&) const = default;
};

inline Acceleration accelerationOf(const SolverSettings& settings) {
  return settings.backProjector == BackProjector::Adjoint
             ? settings.acceleration.value_or(Acceleration::Momentum)
             : Acceleration::None;
}

inline bool isRegularised(const SolverSettings& settings) {
  return std::ranges::any_of(settings.regularisers,
                             [](const Regulariser& term) { return term.weight > 0; });
}

}  // namespace limpid
