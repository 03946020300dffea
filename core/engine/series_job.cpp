#include "core/engine/series_job.h"

#include <fmt/format.h>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/engine/job_run.h"
#include "core/engine/tiling/planner.h"
#include "core/image/computed_source.h"
#include "core/recipe/microscope/microscope.h"
#include "core/steps/kinds/bleaching.h"
#include "core/steps/kinds/drift.h"

namespace limpid {
namespace {

std::string describeFrames(const StackInfo& stack) {
  return fmt::format("{} of {} {} voxels", counted(stack.channels, "channel"),
                     formatExtent(stack.extent), sampleTypeName(stack.type));
}

bool isBlank(const Source& stack, std::int64_t channel, const std::stop_token& stop) {
  const Survey survey = surveyOf(stack, StepDevice::kUsualBytes, Coverage::Sample);
  return std::ranges::all_of(referenceTimes(stack.info()), [&](std::int64_t time) {
    const Extremes found = findExtremes({stack, {time, channel}, survey, stop});
    return found.lowest >= found.highest;
  });
}

}  // namespace

void refuseStepsAcrossTime(const Recipe& recipe) {
  for (const Steps* steps : {&recipe.before, &recipe.after}) {
    for (const Step& step : *steps) {
      if (step.as<step::Drift>() != nullptr || step.as<step::Bleaching>() != nullptr) {
        throw UsageError(
            fmt::format("{} compares time points, so it needs the whole series in one call.",
                        controlFor(step.kind().name)));
      }
    }
  }
}

SeriesJob::SeriesJob(const PreparedJob& example, DeviceQueue& devices, const Observer& observer)
    : devices_(devices),
      example_(example.source->info()),
      recipe_(example.recipe),
      recorded_(recordedRecipe(example)),
      psfs_(example.psfs),
      choice_(example.choice) {
  const Planner planner(example, devices);
  const JobPlan plan = planner.planOf(planner.divide());
  provenance_ = provenanceToJson(
      recorded_, JobRun(example, plan, planner.costOf(plan.tiling), devices, observer).record());
  LevelMeter meter = meterFor(example, plan.tiling);
  for (std::int64_t channel = 0; channel < std::ssize(example.channels); ++channel) {
    // A blank example says nothing of the camera, which is then measured in each stack.
    if (!example.channels[channel].isLeftAlone() &&
        !isBlank(*example.source, channel, observer.stop)) {
      cameras_.emplace(channel, meter.learn(channel, example.isWidefield(channel), observer.stop));
    }
  }
}

StackInfo SeriesJob::asTimePoints(const StackInfo& next) const {
  if (next.extent != example_.extent || next.channels != example_.channels ||
      next.type != example_.type) {
    throw UsageError(
        fmt::format("The solver was made for {}, and this stack has {}. Make another for it.",
                    describeFrames(example_), describeFrames(next)));
  }
  const auto statesOptics = [](const StackInfo& stack) {
    return !stack.channelInfo.empty() || stack.objective != Objective();
  };
  const bool bothState = statesOptics(next) && statesOptics(example_);
  if ((next.voxelSize != VoxelSize() &&
       voxelSizeFor(recipe_, next.voxelSize) != voxelSizeFor(recipe_, example_.voxelSize)) ||
      (bothState && (!areRecordedAlike(next, example_) || next.scan != example_.scan))) {
    throw UsageError(
        "This stack states another voxel size, other optics or other channels than the one that "
        "the solver was made for. Make another for it.");
  }
  StackInfo info = example_;
  info.origin = next.origin;
  info.timePoints = next.timePoints;
  info.notes = next.notes;
  return info;
}

StackInfo SeriesJob::resultFor(const StackInfo& next) const {
  return resultInfo(asTimePoints(next), recipe_);
}

void SeriesJob::run(const std::shared_ptr<const Source>& next, Sink& sink,
                    const Observer& observer) const {
  PreparedJob job(withInfo(next, asTimePoints(next->info())), recipe_, devices_.placement(),
                  observer, psfs_, nullptr);
  job.choice = choice_;
  job.cameras = cameras_;
  runPrepared(job, recorded_, devices_, sink, observer);
}

}  // namespace limpid
