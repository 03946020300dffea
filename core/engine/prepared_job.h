#pragma once

#include <algorithm>

#include "core/engine/job.h"
#include "core/recipe/choice.h"

namespace limpid {

/// A job with its PSFs prepared and its steps fitted: all that does not depend on how it is
/// divided.
struct PreparedJob {
  /// Makes the PSFs and the pipeline unless they are given.
  PreparedJob(std::shared_ptr<const Source> stack, Recipe settings, const Placement& placement,
              const Observer& observer, PreparedPsfs knownPsfs,
              std::shared_ptr<const Pipeline> knownPipeline);

  bool solves() const { return !std::ranges::all_of(channels, &ChannelSettings::isLeftAlone); }
  std::shared_ptr<const Blur> blurOf(std::int64_t channel) const {
    return psfs.empty() ? nullptr : psfs[channel];
  }
  bool isWidefield(std::int64_t channel) const;
  const Source& solverSource() const { return *pipeline->solverSource(); }

  /// The box of the steps' output that a box of the result is.
  Box inOutput(const Box& box) const { return {region.origin + box.origin, box.extent}; }

  std::shared_ptr<const Source> source;
  Recipe recipe;
  StackInfo result;
  Box region;
  std::vector<ChannelSettings> channels;
  PreparedPsfs psfs;
  std::shared_ptr<const Pipeline> pipeline;
  std::optional<AutoChoice> choice;  ///< Of Auto. The recipe has its values already.
  KnownCameras cameras;              ///< If the stack is further time points of another.
};

/// What the work before the tiles may take beyond a limit.
inline constexpr std::int64_t kUncountedBytes = std::int64_t{32} << 20;

/// What the steps of one piece may hold on the device beside the solver.
std::int64_t bytesForSteps(const Placement& placement);

}  // namespace limpid
