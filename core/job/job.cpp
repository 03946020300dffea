#include "core/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "core/base/errors.h"
#include "core/base/platform.h"
#include "core/job/devices.h"
#include "core/job/job_log.h"
#include "core/job/psf_geometry.h"
#include "core/job/region_solver.h"
#include "core/job/step_shapes.h"

namespace limpid {
namespace {

/// What the steps on either side of the solve may hold on the device while it runs.
std::int64_t bytesForSteps(const Placement& placement) {
  return std::min(StepDevice::kUsualBytes, placement.memoryLimit.value_or(INT64_MAX) / 8);
}

/// While one frame is solved, the next is read and the last is written, each with its steps.
class Job {
 public:
  Job(const Source& source, const Recipe& recipe, const Placement& placement, Sink& sink,
      const Observer& observer)
      : source_(source),
        recipe_(recipe),
        placement_(placement),
        result_(resultInfo(source.info(), recipe)),
        region_(recipe.region.value_or(wholeBox(result_.extent))),
        sink_(sink),
        observer_(observer),
        log_(recipe, observer),
        forwardStop_(observer.stop, [this] { stop_.request_stop(); }) {}

  /// A failure does not wait for the reader to finish its frame.
  ~Job() { stop_.request_stop(); }

  void run(PreparedPsfs psfs, std::shared_ptr<const Pipeline> pipeline) {
    // Starting a GPU takes as long as reading a large frame.
    auto device = std::async(std::launch::async, [&] { return openDevice(placement_.device); });
    const std::int64_t freeHostBytes = availableHostMemory();
    if (recipe_.method == Method::Deconvolve) {
      psfs_ =
          psfs.empty() ? loadSolverPsfs(recipe_, source_.info(), observer_.stop) : std::move(psfs);
    }
    pipeline_ = pipeline ? std::move(pipeline)
                         : fitPipeline(borrow(source_), recipe_, placement_, observer_);
    const bool solves = recipe_.method != Method::None;
    if (solves) {
      startReading(0);
    }

    const std::shared_ptr<const Backend> backend = device.get();
    const auto solverLimit = budgetMemory(*backend, freeHostBytes);
    log_.describeDevice(*backend, placement_);
    log_.describeStack(source_.info(), *pipeline_);
    log_.describePsfs(psfs_);

    if (solves) {
      solveFrames(RegionSolver(backend, solverLimit));
    } else {
      passFrames();
    }
    writing_.get();
    throwIfCancelled(observer_.stop);
    sink_.finish(log_.provenance());
  }

 private:
  /// A channel at a time, so that each PSF is prepared on the device once.
  Frame frameAt(std::int64_t index) const {
    return {.time = index % result_.timePoints, .channel = index / result_.timePoints};
  }

  std::int64_t solverBytes(const Backend& backend) const {
    const StackInfo& stack = pipeline_->solverSource()->info();
    const Recipe alone = pipeline_->solverRecipe(recipe_, {});
    std::int64_t bytes =
        recipe_.method == Method::Denoise ? leastPeakBytes(backend, stack, alone, {1, 1, 1}) : 0;
    for (const auto& psf : psfs_) {
      bytes = std::max(bytes, leastPeakBytes(backend, stack, alone, psf->kernel.extent()));
    }
    return bytes;
  }

  std::int64_t hostBytes() const {
    const std::int64_t atOnce = std::min<std::int64_t>(result_.frameCount(), 2);
    if (recipe_.method == Method::None) {
      return (atOnce - 1) * result_.frameBytes() +
             std::max(result_.frameBytes(), pipeline_->workingBytes(region_));
    }
    return atOnce * (pipeline_->solverSource()->info().frameBytes() + result_.frameBytes()) +
           pipeline_->workingBytes(wholeBox(pipeline_->output().extent));
  }

  /// Refuses a job that cannot fit, and returns the limit that is left for its solver.
  std::optional<std::int64_t> budgetMemory(const Backend& backend,
                                           std::int64_t freeHostBytes) const {
    const std::optional<std::int64_t> limit = placement_.memoryLimit;
    const std::int64_t forSteps =
        std::min(2 * bytesForSteps(placement_), pipeline_->workingBytes(region_));
    const std::int64_t deviceBytes = solverBytes(backend) + forSteps;
    if (backend.id() == "cpu") {
      requireRoom(backend, deviceBytes + hostBytes(), freeHostBytes, limit);
      return std::min(freeHostBytes, limit.value_or(freeHostBytes)) - hostBytes() - forSteps;
    }
    requireRoom(backend, deviceBytes, backend.freeBytes(), limit);
    requireRoom(*openDevice("cpu"), hostBytes(), freeHostBytes, {});
    return forSteps == 0 ? limit
                         : std::min(backend.freeBytes(), limit.value_or(INT64_MAX)) - forSteps;
  }

  void passFrames() {
    for (std::int64_t index = 0; index < result_.frameCount(); ++index) {
      Volume& result = results_[index % 2] = Volume();
      result = pipeline_->withoutSolve(frameAt(index), region_, stop_.get_token());
      startWriting([this, &result, frame = frameAt(index)] { sink_.write(frame, {}, result); });
      observer_.progress((index + 1.0) / result_.frameCount());
    }
  }

  void solveFrames(RegionSolver&& solver) {
    for (std::int64_t index = 0; index < result_.frameCount(); ++index) {
      const FrameInput input = reading_.get();
      log_.describeFrame(frameAt(index), input.levels, *pipeline_);
      solver.start(input, pipeline_->solverRecipe(recipe_, frameAt(index)));
      if (index + 1 < result_.frameCount()) {
        startReading(index + 1);
      }
      iterate(solver, index);
      startFinishing(solver, index, input);
    }
  }

  void startReading(std::int64_t index) {
    reading_ = std::async(std::launch::async, [this, frame = frameAt(index)] {
      const Source& source = *pipeline_->solverSource();
      auto voxels = std::make_shared<const Volume>(
          readVolume(source, frame, wholeBox(source.info().extent), stop_.get_token()));
      const Levels levels = meter_.measure(source, frame, *voxels, recipe_, stop_.get_token());
      return FrameInput{std::move(voxels), levels, psfs_.empty() ? nullptr : psfs_[frame.channel]};
    });
  }

  void iterate(RegionSolver& solver, std::int64_t index) const {
    while (solver.iteration() < recipe_.iterations) {
      throwIfCancelled(observer_.stop);
      solver.iterate();
      observer_.progress(static_cast<double>(index * recipe_.iterations + solver.iteration()) /
                         static_cast<double>(result_.frameCount() * recipe_.iterations));
    }
  }

  void startFinishing(RegionSolver& solver, std::int64_t index, const FrameInput& input) {
    const Frame frame = frameAt(index);
    const Box solved = pipeline_->solverBox(frame, region_);
    Volume& result = results_[index % 2];
    if (result.extent() != solved.extent) {
      result = Volume();
      result = Volume(solved.extent);
    }
    solver.estimate(solved.origin, result);
    pipeline_->clearPadding(result, solved.origin, *input.voxels);
    startWriting([this, &result, frame] {
      const auto estimate = [&](const Box&) { return std::move(result); };
      result = pipeline_->finish(frame, region_, estimate, stop_.get_token());
      sink_.write(frame, {}, result);
    });
  }

  void startWriting(std::function<void()> write) {
    if (writing_.valid()) {
      writing_.get();
    }
    writing_ = std::async(std::launch::async, std::move(write));
  }

  const Source& source_;
  const Recipe& recipe_;
  const Placement& placement_;
  const StackInfo result_;
  const Box region_;
  LevelMeter meter_;
  Sink& sink_;
  const Observer& observer_;
  JobLog log_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forwardStop_;
  PreparedPsfs psfs_;
  std::shared_ptr<const Pipeline> pipeline_;
  std::array<Volume, 2> results_;

  // Last, so that their threads end before what they use is destroyed.
  std::future<FrameInput> reading_;
  std::future<void> writing_;
};

}  // namespace

StackInfo resultInfo(const StackInfo& input, const Recipe& recipe) {
  validate(recipe);
  const StackInfo output = outputInfo(input, recipe);
  if (const std::int64_t given = std::ssize(recipe.backgrounds);
      given > 1 && given != output.channels) {
    throw UsageError(fmt::format(
        "{} backgrounds are given, and the stack has {} channel{}. Give one for all channels, or "
        "one for each.",
        given, output.channels, output.channels == 1 ? "" : "s"));
  }
  StackInfo result = windowOf(output, regionFor(recipe, output.extent));
  result.type = SampleType::Float32;
  result.provenance.clear();
  result.notes.clear();
  return result;
}

std::shared_ptr<const Pipeline> fitPipeline(std::shared_ptr<const Source> source,
                                            const Recipe& recipe, const Placement& placement,
                                            const Observer& observer) {
  const bool plain = recipe.before.empty() && recipe.after.empty();
  const StepDevice device{plain ? nullptr : openDevice(placement.device), bytesForSteps(placement)};
  // Progress is the job's alone, which would otherwise seem to start twice.
  const auto sayOnce = [&observer, said = false](double) mutable {
    if (!std::exchange(said, true)) {
      observer.note({Note::Topic::Steps, "Measuring for the steps."});
    }
  };
  return std::make_shared<Pipeline>(std::move(source), recipe, device,
                                    Observer{observer.stop, sayOnce});
}

void runJob(const Source& source, const Recipe& recipe, const Placement& placement, Sink& sink,
            const Observer& observer, PreparedPsfs psfs, std::shared_ptr<const Pipeline> pipeline) {
  Job(source, recipe, placement, sink, observer).run(std::move(psfs), std::move(pipeline));
}

}  // namespace limpid
