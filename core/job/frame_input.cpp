#include "core/job/frame_input.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"

namespace limpid {
namespace {

using Topic = Note::Topic;

std::shared_ptr<const PreparedPsf> loadPsf(const Source& file, std::int64_t channel,
                                           const std::filesystem::path& path, const Recipe& recipe,
                                           const StackInfo& stack) {
  const Volume psf = readVolume(file, {.channel = channel}, wholeBox(file.info().extent));
  try {
    return std::make_shared<PreparedPsf>(
        recipe.psfAsIs ? normalisePsf(psf)
                       : preparePsf(psf, stack.extent, voxelSizeFor(recipe, stack.voxelSize)));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", quotePath(path), error.what()));
  }
}

std::string countOfVoxels(std::int64_t count, Index3 extent) {
  return fmt::format("{} voxel{} ({:.2g} %)", count, count == 1 ? "" : "s",
                     100.0 * static_cast<double>(count) / static_cast<double>(voxelCount(extent)));
}

}  // namespace

std::vector<std::shared_ptr<const PreparedPsf>> loadPsfs(const Recipe& recipe,
                                                         const StackInfo& stack) {
  const std::int64_t files = std::ssize(recipe.psfs);
  if (files == 0) {
    throw UsageError("A PSF is needed. Give one with --psf.");
  }
  if (files != 1 && files != stack.channels) {
    throw UsageError(
        fmt::format("{} PSFs are given, and the stack has {} channel{}. Give one for "
                    "all channels, or one for each.",
                    files, stack.channels, stack.channels == 1 ? "" : "s"));
  }
  std::vector<std::shared_ptr<const PreparedPsf>> psfs;
  for (const std::filesystem::path& path : recipe.psfs) {
    const std::unique_ptr<Source> file = openStack(path);
    const StackInfo& info = file->info();
    if (info.timePoints > 1 ||
        (info.channels > 1 && (files > 1 || info.channels != stack.channels))) {
      throw Error(fmt::format(
          "The PSF {} has {} channels and {} time points. It must hold one volume, or one for each "
          "of the stack's channels. If its planes are mislabelled, correct that in Fiji's Image > "
          "Properties.",
          quotePath(path), info.channels, info.timePoints));
    }
    for (std::int64_t channel = 0; channel < info.channels; ++channel) {
      psfs.push_back(loadPsf(*file, channel, path, recipe, stack));
    }
  }
  psfs.resize(stack.channels, psfs.front());
  return psfs;
}

std::vector<Note> describeLevels(const Levels& levels, const Recipe& recipe, Index3 extent) {
  std::vector<Note> notes{
      {Topic::Background, fmt::format("Background: {:.6g} counts, {}.", levels.background,
                                      recipe.backgrounds.empty() ? "estimated" : "as given")}};
  if (!levels.hasSignal) {
    notes.push_back(
        {Topic::Background,
         "No voxel is brighter than the background, so the result is empty. Set a lower "
         "background if that is wrong.",
         true});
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

std::vector<Note> describeRecipe(const Recipe& recipe, const StackInfo& stack) {
  std::vector<Note> notes;
  if (!stack.provenance.empty()) {
    notes.push_back({Topic::Stack, "This stack has already been deconvolved by Limpid.", true});
  }
  const VoxelSize size = voxelSizeFor(recipe, stack.voxelSize);
  if (isRegularised(recipe.solver) &&
      std::ranges::any_of(kAxes, [&](int axis) { return stack.extent[axis] > 1 && !size[axis]; })) {
    notes.push_back(
        {Topic::VoxelSize,
         "The voxel size is not fully stated, so regularisers take the voxels for cubes.", true});
  }
  if (recipe.region && recipe.solver.acceleration == Acceleration::Biggs) {
    notes.push_back({Topic::Solver,
                     "Biggs-Andrews takes its step from the whole volume, so a region only "
                     "approximates the whole result.",
                     true});
  }
  return notes;
}

}  // namespace limpid
