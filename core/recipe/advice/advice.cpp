#include "core/recipe/advice/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ranges>
#include "core/base/controls.h"
#include "core/base/mapped.h"
#include "core/device/formulas/differences.h"
#include "core/psf/light.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/geometry.h"

namespace limpid {
namespace {

using Topic = Note::Topic;

/// Compares the penalty's stiffness in a flat area with the data's, which is about 1.
bool outweighsData(const SolverSettings& settings) {
  double stiffness = 0;
  for (const Regulariser& term : settings.regularisers) {
    const double power = term.kind == Regulariser().kind ? term.p : 1;
    stiffness += term.weight * std::pow(kPenaltyEpsilon, power - 2);
  }
  return stiffness > 5;
}

}  // namespace

std::vector<Note> notesByChannel(std::int64_t channels,
                                 const std::function<std::vector<Note>(std::int64_t)>& notesOf) {
  const auto each = tabulated(channels, notesOf);
  if (channels > 0 && std::ranges::count(each, each.front()) == channels) {
    return each.front();
  }
  std::vector<Note> notes;
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    for (Note note : each[channel]) {
      note.text.insert(0, fmt::format("Channel {}. ", channel + 1));
      notes.push_back(std::move(note));
    }
  }
  return notes;
}

std::vector<Note> describeSampling(const Volume& kernel) {
  // A Gaussian falls this far in one voxel when it is 1.3 voxels wide at half its height.
  constexpr double kSteepest = 0.2;
  const Index3 extent = kernel.extent();
  const Index3 centre = middleOf(extent);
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

std::vector<Note> describeRecipe(const Recipe& recipe, const StackInfo& stack,
                                 const std::vector<ChannelSettings>& channels) {
  std::vector<Note> notes;
  const auto isDoneAgain = [&](std::int64_t channel) {
    return channels[channel].deconvolves() && stack.channel(channel).deconvolved;
  };
  if (std::ranges::any_of(std::views::iota(std::int64_t{0}, std::ssize(channels)), isDoneAgain)) {
    notes.push_back({Topic::Stack,
                     stack.provenance.empty()
                         ? "The file says that this stack has already been deconvolved."
                         : "This stack has already been deconvolved by Limpid.",
                     true});
  }
  if (std::optional<Note> shear = noteOnShear(recipe, stack)) {
    notes.push_back(std::move(*shear));
  }
  const VoxelSize size = voxelSizeFor(recipe, stack.voxelSize);
  if (std::ranges::any_of(kAxes, [&](int axis) {
        return stack.voxelSize[axis] && std::abs(*size[axis] / *stack.voxelSize[axis] - 1) > 0.01;
      })) {
    notes.push_back({Topic::VoxelSize,
                     fmt::format("The voxel size is set to {}, but the file states {}.",
                                 formatVoxelSize(size), formatVoxelSize(stack.voxelSize)),
                     true, parameters::kVoxelSize.name});
  }
  if (std::ranges::any_of(channels, isRegularised, &ChannelSettings::solver) &&
      std::ranges::any_of(kAxes, [&](int axis) { return stack.extent[axis] > 1 && !size[axis]; })) {
    notes.push_back(
        {Topic::VoxelSize,
         "The voxel size is not fully stated, so regularisers take the voxels for cubes.", true,
         parameters::kVoxelSize.name});
  }
  return notes;
}

std::vector<Note> describeChannels(const StackInfo& solved,
                                   const std::vector<ChannelSettings>& channels,
                                   const Recipe& recipe, const AutoChoice& told) {
  std::vector<Note> notes;
  const bool anyOwn = !recipe.channels.empty();
  const bool noneSolved = std::ranges::all_of(channels, &ChannelSettings::isLeftAlone);
  for (std::int64_t channel = 0;
       channel < solved.channels && (anyOwn || recipe.method != MethodKind::None); ++channel) {
    const ChannelSettings& own = channels[channel];
    const std::string name = nameOfChannel(solved, channel);
    if (own.isLeftAlone() && solved.channel(channel).isTransmitted()) {
      notes.push_back({Topic::Solver,
                       fmt::format("{} is transmitted light, so it is left alone. If it is "
                                   "fluorescence, give it a method of its own ({}).",
                                   name, controlFor(parameters::kForChannel.name)),
                       noneSolved});
    } else if (own.isLeftAlone()) {
      notes.push_back({Topic::Solver, name + " is left alone."});
    } else if (anyOwn && !told.channels.contains(channel)) {
      notes.push_back(
          {Topic::Solver,
           fmt::format("{} is {} with {}.", name, own.deconvolves() ? "deconvolved" : "denoised",
                       describeSettings(own.method, own.iterations, own.solver))});
    }
  }
  return notes;
}

std::vector<Note> describeSolver(const ChannelSettings& settings, bool ofRegion,
                                 bool chosenByAuto) {
  std::vector<Note> notes;
  if (!settings.deconvolves()) {
    return notes;
  }
  if (!chosenByAuto && outweighsData(settings.solver)) {
    notes.push_back({Topic::Solver,
                     "The regularisers are so strong that they can flatten or break up real "
                     "structure. Compare with a lower weight, or a higher p.",
                     true, parameters::kWeight.name});
  }
  if (settings.solver.backProjector != BackProjector::Adjoint) {
    notes.push_back({Topic::Solver, "A Wiener back projector takes no acceleration."});
    if (settings.iterations > 5) {
      notes.push_back(
          {Topic::Solver,
           "A Wiener back projector is made for 1 to 3 iterations; more make artefacts.", true,
           parameters::kIterations.name});
    }
  } else if (settings.solver.acceleration == Acceleration::Preconditioned &&
             settings.iterations < kPreconditionedIterations) {
    notes.push_back(
        {Topic::Solver,
         fmt::format("Preconditioning sharpens detail first. To measure intensities, use "
                     "{} iterations or more.",
                     kPreconditionedIterations),
         true, parameters::kIterations.name});
  } else if (ofRegion && settings.solver.acceleration == Acceleration::Biggs) {
    notes.push_back({Topic::Solver,
                     "Biggs-Andrews takes its step from the whole volume, so a region only "
                     "approximates the whole result.",
                     true, parameters::kAcceleration.name});
  }
  return notes;
}

std::vector<Note> describeSteps(const Pipeline& pipeline,
                                const std::vector<ChannelSettings>& channels) {
  std::vector<Note> notes = pipeline.notes();
  if (pipeline.padsBeforeSolve() && !std::ranges::all_of(channels, &ChannelSettings::isLeftAlone)) {
    notes.push_back({Note::Topic::Steps,
                     "What lies outside the recorded volume is left out of the solve, and is zero "
                     "in the result."});
  }
  if (pipeline.distortsBeforeSolve() &&
      std::ranges::any_of(channels, &ChannelSettings::deconvolves)) {
    notes.push_back({Note::Topic::Steps,
                     "The stack is transformed before the solve, but the PSF is not. Give a PSF "
                     "that suits the transformed stack, or transform after the solve.",
                     true});
  }
  return notes;
}

}  // namespace limpid
