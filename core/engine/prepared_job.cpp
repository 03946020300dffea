#include "core/engine/prepared_job.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/text.h"
#include "core/camera/flicker.h"
#include "core/engine/devices.h"
#include "core/io/stack_file.h"
#include "core/recipe/psf/geometry.h"
#include "core/recipe/resolve.h"
#include "core/steps/step_kind.h"

namespace limpid {
namespace {

/// For the work before the tiles, which the limit holds to on the CPU, give or take a little.
std::int64_t roomToPrepare(const Placement& placement) {
  const std::int64_t free = availableHostMemory();
  return placement.memoryLimit && openDevice(placement.device)->id() == "cpu"
             ? std::min(free - kUncountedBytes, *placement.memoryLimit) + kUncountedBytes
             : free;
}

void requireRoomForPsfs(const Recipe& recipe, std::int64_t room) {
  const std::int64_t bytesPerVoxel = bytesToPrepare(recipe.psfAsIs || recipe.psfModel.fromBeads);
  for (const std::filesystem::path& file : recipe.psfs) {
    if (const std::int64_t bytes = bytesPerVoxel * voxelCount(openStack(file)->info().extent);
        bytes > room) {
      throw OutOfMemory(
          fmt::format("Preparing the PSF {} needs {} of memory. Crop it, or allow more.",
                      quotePath(file), formatBytes(bytes)));
    }
  }
}

/// Measuring is not tiled.
void requireRoomToMeasure(StackInfo stack, const Recipe& recipe, std::int64_t room) {
  for (const Steps* steps : {&recipe.before, &recipe.after}) {
    for (const Step& step : *steps) {
      if (const std::int64_t bytes = step.kind().bytesToFit(step) * voxelCount(stack.extent);
          bytes > room) {
        throw OutOfMemory(fmt::format(
            "{}: this step measures whole volumes, which needs {} of memory. Crop the stack first, "
            "or allow more.",
            step.kind().title, formatBytes(bytes)));
      }
      stack = infoAfter(step, stack);
    }
  }
}

}  // namespace

PreparedJob::PreparedJob(std::shared_ptr<const Source> stack, Recipe settings,
                         const Placement& placement, const Observer& observer,
                         PreparedPsfs knownPsfs, std::shared_ptr<const Pipeline> knownPipeline)
    : source(std::move(stack)),
      recipe(std::move(settings)),
      result(resultInfo(source->info(), recipe)),
      region(recipe.region.value_or(wholeBox(result.extent))),
      channels(resolve(recipe, solverInfo(source->info(), recipe))),
      pipeline(std::move(knownPipeline)) {
  if (std::ranges::any_of(channels, &ChannelSettings::deconvolves)) {
    psfs = std::move(knownPsfs);
    if (psfs.empty()) {
      requireRoomForPsfs(recipe, roomToPrepare(placement));
      psfs = loadSolverPsfs(recipe, source->info(), observer.stop);
    }
  }
  if (!pipeline) {
    pipeline = fitPipeline(source, recipe, placement, observer);
  }
}

bool PreparedJob::isWidefield(std::int64_t channel) const {
  return cameras.contains(channel)
             ? cameras.at(channel).widefield
             : blurOf(channel) && limpid::isWidefield(blurOf(channel)->kernel);
}

std::int64_t bytesForSteps(const Placement& placement) {
  return std::min(StepDevice::kUsualBytes, placement.memoryLimit.value_or(INT64_MAX) / 8);
}

StackInfo resultInfo(const StackInfo& input, const Recipe& recipe) {
  validate(recipe);
  const StackInfo output = outputInfo(input, recipe);
  resolve(recipe, output);
  StackInfo result = windowOf(output, regionFor(recipe, output.extent));
  result.type = SampleType::Float32;
  result.provenance.clear();
  result.notes.clear();
  const StackInfo solved = solverInfo(input, recipe);
  const std::vector<bool> deconvolved = channelsSolvedBy(MethodKind::Deconvolve, recipe, solved);
  for (std::int64_t channel = 0; channel < solved.channels; ++channel) {
    if (deconvolved[channel]) {
      // A later step may have merged the channels.
      result.channelInfo.resize(result.channels);
      result.channelInfo[std::min(channel, result.channels - 1)].deconvolved = true;
    }
  }
  return result;
}

std::shared_ptr<const Pipeline> fitPipeline(std::shared_ptr<const Source> source,
                                            const Recipe& recipe, const Placement& placement,
                                            const Observer& observer) {
  const bool plain = recipe.before.empty() && recipe.after.empty();
  const StepDevice device{plain ? nullptr : openDevice(placement.device), bytesForSteps(placement)};
  if (!plain) {
    validateSteps(recipe.before, recipe.after);
    requireRoomToMeasure(withVoxelSize(source->info(), recipe.voxelSize), recipe,
                         roomToPrepare(placement));
  }
  // Progress is the job's alone, which would otherwise seem to start twice.
  const auto sayOnce = [&observer, said = false](double) mutable {
    if (!std::exchange(said, true)) {
      observer.note({Note::Topic::Steps, "Measuring for the steps."});
    }
  };
  return makePipeline(std::move(source), recipe, device, Observer{observer.stop, sayOnce});
}

}  // namespace limpid
