#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/engine/job_plan.h"
#include "core/psf/prepare.h"
#include "core/recipe/recipe.h"
#include "core/steps/pipeline.h"

namespace limpid {

/// Where a job runs. It does not change the result, so it is no part of the recipe.
struct Placement {
  std::string device = "auto";  ///< As openDevices() takes it.
  std::optional<std::int64_t> memoryLimit;
  /// A larger frame that is solved in tiles has its levels taken from a sample.
  std::int64_t mostSurveyedVoxels = std::int64_t{1} << 29;
  std::int64_t resultBytes = 0;  ///< Of the host's memory, which the result has yet to fill.
  bool isResident = false;       ///< The stack lies on a GPU, and so will the pieces under way.
};

/// What the sink of a job must be made for. Throws UsageError if the recipe does not suit the
/// stack.
StackInfo resultInfo(const StackInfo& input, const Recipe& recipe);

/// Fits the recipe's steps as a job would. It opens the device only if there are any.
std::shared_ptr<const Pipeline> fitPipeline(std::shared_ptr<const Source> source,
                                            const Recipe& recipe, const Placement& placement,
                                            const Observer& observer = {});

/// What runJob() would do. Throws OutOfMemory, with the reason, if it cannot fit.
JobPlan planJob(const Source& source, const Recipe& recipe, const Placement& placement,
                const Observer& observer = {}, PreparedPsfs psfs = {},
                std::shared_ptr<const Pipeline> pipeline = {});

/// Runs the recipe on every frame of `source`, into `sink`, and finishes that. Frames that do not
/// fit are tiled. Reading, solving and writing overlap. Throws Cancelled within an iteration of
/// being asked to stop. `psfs` and `pipeline` are what loadSolverPsfs() and fitPipeline() gave for
/// this recipe, if they are at hand.
void runJob(const Source& source, const Recipe& recipe, const Placement& placement, Sink& sink,
            const Observer& observer = {}, PreparedPsfs psfs = {},
            std::shared_ptr<const Pipeline> pipeline = {});

}  // namespace limpid
