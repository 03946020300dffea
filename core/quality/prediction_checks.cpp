#include "core/quality/prediction_checks.h"

#include <algorithm>
#include <cmath>

#include "core/psf/prepare.h"
#include "core/psf/resample.h"
#include "core/quality/auto/weight_search.h"
#include "core/quality/study.h"
#include "core/recipe/advice/advice.h"

namespace limpid {
namespace {

/// A large PSF keeps its extent, which bounds the work.
std::shared_ptr<const PreparedPsf> widened(const Volume& kernel, double factor) {
  constexpr std::int64_t kAlwaysAllowed = 31;
  Vector3 centre;
  Vector3 steps;
  for (const int axis : kAxes) {
    centre[axis] = std::floor(static_cast<double>(kernel.extent()[axis]) / 2);
    steps[axis] = kernel.extent()[axis] > 1 ? 1 / factor : 1;
  }
  const Volume scaled = resample(toFloat(kernel), centre, steps);
  Box kept;
  for (const int axis : kAxes) {
    kept.extent[axis] =
        std::min(scaled.extent()[axis], std::max(kernel.extent()[axis], kAlwaysAllowed));
    kept.origin[axis] = scaled.extent()[axis] / 2 - kept.extent[axis] / 2;
  }
  return std::make_shared<const PreparedPsf>(normalisePsf(crop(scaled, kept)));
}

/// Too wide a PSF cannot fit the data; too narrow a one has to spend freedom on the blur. Each is
/// judged with the regulariser that suits it.
std::optional<double> betterPsfWidth(HeldOut& heldOut, const Observer& observer) {
  constexpr double kClearGain = 0.01;
  const std::shared_ptr<const Blur> given = heldOut.problem().blur;
  const auto leastError = [&](double stage) {
    return searchRegularisers(heldOut, kUsualLift, stageOf(observer, stage / 3, (stage + 1) / 3))
        .least;
  };
  HeldOutScore toBeat = leastError(0);
  std::optional<double> better;
  for (double stage = 1; const double factor : {0.5, 2.0}) {
    // One that is a voxel wide already cannot be told from a narrower one.
    if (factor < 1 && !describeSampling(given->kernel).empty()) {
      continue;
    }
    heldOut.useBlur(widened(given->kernel, factor));
    const HeldOutScore score = leastError(stage++);
    if (excessOf(toBeat, score).isClear(kClearGain)) {
      toBeat = score;
      better = factor;
    }
  }
  return better;
}

}  // namespace

PredictionChecks checkByPrediction(const std::shared_ptr<const Backend>& backend, Excerpt excerpt,
                                   const Observer& observer) {
  const ChannelSettings settings = excerpt.training.settings;
  HeldOut heldOut(backend, {std::move(excerpt)});
  Course course =
      followTo(settings.iterations, heldOut, settings.solver, stageOf(observer, 0, 0.1));
  return {std::move(course), betterPsfWidth(heldOut, stageOf(observer, 0.1, 1))};
}

}  // namespace limpid
