#include "core/job/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/solve/differences.h"

namespace limpid {
namespace {

using Topic = Note::Topic;

std::string countOfVoxels(std::int64_t count, Index3 extent) {
  return fmt::format("{} ({:.2g} %)", counted(count, "voxel"),
                     100.0 * static_cast<double>(count) / static_cast<double>(voxelCount(extent)));
}

/// Compares the penalty's stiffness in a flat area with the data's, which is about 1.
bool outweighsData(const SolverSettings& settings) {
  double stiffness = 0;
  for (const Regulariser& term : settings.regularisers) {
    const double power = term.kind == Regulariser().kind ? term.p : 1;
    stiffness += term.weight * std::pow(kPenaltyEpsilon, power - 2);
  }
  return stiffness > 5;
}

/// A record names its method only if that is another one.
bool wasDeconvolved(const StackInfo& stack) {
  return !stack.provenance.empty() &&
         !nlohmann::json::parse(stack.provenance, nullptr, false).contains("method");
}

/// The denoiser keeps the background, and every voxel as low or as missing as it is.
std::vector<Note> describeLevelsForDenoising(const Levels& levels, Index3 extent) {
  if (levels.nonFiniteVoxels == 0) {
    return {};
  }
  return {{Topic::Stack,
           fmt::format("Not finite: {}. They are left out of the denoising.",
                       countOfVoxels(levels.nonFiniteVoxels, extent)),
           true}};
}

std::vector<Note> describeSolver(const Recipe& recipe) {
  std::vector<Note> notes;
  if (outweighsData(recipe.solver)) {
    notes.push_back({Topic::Solver,
                     "The regularisers are so strong that they can flatten or break up real "
                     "structure. Compare with a lower weight, or a higher p.",
                     true});
  }
  if (recipe.solver.backProjector != BackProjector::Adjoint) {
    notes.push_back(
        {Topic::Solver,
         "A Wiener back projector keeps some of the background's noise as light, and takes "
         "no acceleration. To measure intensities, use the adjoint.",
         true});
    if (recipe.iterations > 5) {
      notes.push_back(
          {Topic::Solver, "It is made for 1 to 3 iterations; more make artefacts.", true});
    }
  } else if (recipe.region && recipe.solver.acceleration == Acceleration::Biggs) {
    notes.push_back({Topic::Solver,
                     "Biggs-Andrews takes its step from the whole volume, so a region only "
                     "approximates the whole result.",
                     true});
  }
  return notes;
}

}  // namespace

std::vector<Note> describeLevels(const Levels& levels, const Recipe& recipe, std::int64_t channel,
                                 Index3 extent) {
  if (recipe.method == Method::Denoise) {
    return describeLevelsForDenoising(levels, extent);
  }
  std::vector<Note> notes{
      {Topic::Background, fmt::format("Background: {:.6g} counts, {}.", levels.background,
                                      backgroundFor(recipe, channel) ? "as given" : "estimated")}};
  if (!levels.hasSignal) {
    notes.push_back(
        {Topic::Background,
         "No voxel is brighter than the background, so the result is empty. Set a lower "
         "background if that is wrong.",
         true});
  }
  if (levels.backgroundIsDoubtful) {
    notes.push_back({Topic::Background,
                     "The stack has no clearly empty area, so the estimated background may include "
                     "the sample's own light. To measure intensities, give the camera's offset.",
                     true});
  }
  if (levels.filledVoxels > 0) {
    notes.push_back(
        {Topic::Stack,
         fmt::format("Exactly zero: {}. If that is padding, it lowers the estimated "
                     "background and makes false bright edges. Crop it off, or set it to NaN.",
                     countOfVoxels(levels.filledVoxels, extent)),
         true});
  }
  if (recipe.solver.skipSaturated && levels.saturatedVoxels == 0) {
    notes.push_back({Topic::Stack, "No voxel is saturated, so none is skipped."});
  }
  if (levels.saturatedVoxels > 0) {
    notes.push_back(
        {Topic::Stack,
         fmt::format("Saturated at {}: {}. {}", *levels.saturation,
                     countOfVoxels(levels.saturatedVoxels, extent),
                     recipe.solver.skipSaturated ? "They are inferred from their surroundings."
                                                 : "Intensities near them come out too low."),
         true});
  }
  if (levels.nonFiniteVoxels > 0) {
    notes.push_back({Topic::Stack,
                     fmt::format("Not finite: {}. They are inferred from their surroundings.",
                                 countOfVoxels(levels.nonFiniteVoxels, extent)),
                     true});
  }
  if (levels.negativeVoxels > 0) {
    notes.push_back({Topic::Stack,
                     fmt::format("Negative: {}. They count as zero, which brightens dim areas. Use "
                                 "the stack from before any offset was subtracted.",
                                 countOfVoxels(levels.negativeVoxels, extent)),
                     true});
  }
  return notes;
}

std::vector<Note> describeSampling(const Volume& kernel) {
  // A Gaussian falls this far in one voxel when it is 1.3 voxels wide at half its height.
  constexpr double kSteepest = 0.2;
  const Index3 extent = kernel.extent();
  const Index3 centre{extent.x / 2, extent.y / 2, extent.z / 2};
  std::string axes;
  for (const int axis : kAxes) {
    Index3 step;
    step[axis] = 1;
    if (extent[axis] >= 3 &&
        std::max(kernel[centre - step], kernel[centre + step]) < kSteepest * kernel[centre]) {
      axes += fmt::format("{}{}", axes.empty() ? "" : ", ", "XYZ"[axis]);
    }
  }
  if (axes.empty()) {
    return {};
  }
  return {{Topic::VoxelSize,
           fmt::format("Undersampled in {}: the PSF is about one voxel wide, so little can be "
                       "sharpened there. Record with smaller voxels.",
                       axes),
           true}};
}

std::vector<Note> describeRecipe(const Recipe& recipe, const StackInfo& stack) {
  std::vector<Note> notes;
  if (recipe.method == Method::Deconvolve && wasDeconvolved(stack)) {
    notes.push_back({Topic::Stack, "This stack has already been deconvolved by Limpid.", true});
  }
  const VoxelSize size = voxelSizeFor(recipe, stack.voxelSize);
  if (std::ranges::any_of(kAxes, [&](int axis) {
        return stack.voxelSize[axis] && std::abs(*size[axis] / *stack.voxelSize[axis] - 1) > 0.01;
      })) {
    notes.push_back({Topic::VoxelSize,
                     fmt::format("The voxel size is set to {}, but the file states {}.",
                                 formatVoxelSize(size), formatVoxelSize(stack.voxelSize)),
                     true});
  }
  if (isRegularised(recipe.solver) &&
      std::ranges::any_of(kAxes, [&](int axis) { return stack.extent[axis] > 1 && !size[axis]; })) {
    notes.push_back(
        {Topic::VoxelSize,
         "The voxel size is not fully stated, so regularisers take the voxels for cubes.", true});
  }
  if (recipe.method == Method::Deconvolve) {
    std::ranges::copy(describeSolver(recipe), std::back_inserter(notes));
  }
  return notes;
}

}  // namespace limpid
