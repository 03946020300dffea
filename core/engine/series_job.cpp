#include "core/engine/series_job.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/engine/job_run.h"
#include "core/engine/tiling/planner.h"
#include "core/image/computed_source.h"
#include "core/recipe/microscope/microscope.h"

namespace limpid {
namespace {

std::string describeFrames(const StackInfo& stack) {
  return fmt::format("{} of {} {} voxels", counted(stack.channels, "channel"),
                     formatExtent(stack.extent), sampleTypeName(stack.type));
}

}  // namespace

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
    if (!example.channels[channel].isLeftAlone()) {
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
  const bool statesNothing =
      next.voxelSize == VoxelSize() && next.channelInfo.empty() && next.objective == Objective();
  if (!statesNothing && (!areRecordedAlike(next, example_) ||
                         next.voxelSize != example_.voxelSize || next.scan != example_.scan)) {
    throw UsageError(
        "This stack states another voxel size, other optics or other channels than the one that "
        "the solver was made for. Make another for it.");
  }
  StackInfo info = statesNothing ? example_ : next;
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
